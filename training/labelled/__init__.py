"""Readers for labelled files, in the shapes that people have them."""
