"""Coverage-guided fuzzing of the kernels. `scripts/fuzz` runs it; pytest does not."""
