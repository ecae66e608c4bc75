"""Measure a model or a recipe, and report the result."""
