"""The retraining job: gather feedback, fit a candidate, gate it, and publish it."""
