"""Text to score: folding, tokens, Viterbi, centroids, and the model file."""
