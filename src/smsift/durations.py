"""Lengths of time as people type them."""

import re

from smsift.errors import InputError

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def seconds(duration: str, option: str) -> float:
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhd])", duration.strip().lower())
    if not match:
        raise InputError(f"{option} takes a number and a unit, such as 90s, 30m, 24h or 7d")
    return float(match[1]) * SECONDS[match[2]]
