"""The tables that ship inside the package."""

import os


def read_table(name: str) -> bytes:
    with open(os.path.join(os.path.dirname(__file__), "data", name), "rb") as file:
        return file.read()
