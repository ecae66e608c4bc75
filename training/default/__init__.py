"""The default preset: an HMM and evolved centroids over the shared feature rows."""
