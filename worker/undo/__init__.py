"""Undo mistakes: send held records on, and score dead letters again."""
