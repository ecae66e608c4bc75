"""One module per command, each with an `Options` class and a `run` function."""
