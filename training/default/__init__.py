"""The default preset: a lure HMM and evolved centroids over the shared feature rows."""
