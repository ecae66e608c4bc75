"""Corpora to model: readers, fitting, evaluation, and the retraining job."""
