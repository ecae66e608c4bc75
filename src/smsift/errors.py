"""Errors that users see as one line. None quotes message text, a phone number or a secret."""


class SmsiftError(Exception):
    """The job failed."""

    exit_code = 1


class InputError(SmsiftError, ValueError):
    """A setting, a file or an argument is wrong."""

    exit_code = 2


class ModelError(InputError):
    """The bytes are not a model that this release can load."""
