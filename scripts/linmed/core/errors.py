"""Errors as users see them."""

import re
from functools import wraps
from inspect import isfunction
from typing import Any

_OPTION = re.compile(r"(?<![\w/.-])--([a-z]+(?:-[a-z]+)*)\b(?![\w./-]\w)|\bINPUT\b")


class InputError(ValueError):
    """A mistake that the user can repair. The message names the place and the cure."""


def explain(error: BaseException) -> str:
    """Return the one message that the user gets for an error."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, FileNotFoundError) and error.filename:
        return f"{error.filename} does not exist. Check the path, or the link."
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return (
            f"{place}{error.strerror or error}. Check free space and permissions, then run "
            "the same command again."
        )
    if isinstance(error, MemoryError):
        return "Out of memory. Run the same command again with fewer --cores or more memory."
    return f"Unexpected {type(error).__name__}: {error}. Please report it, with the log."


def in_keywords(message: str) -> str:
    """Return a message that names keywords instead of command-line options.

    >>> in_keywords("Check INPUT in a--b/--c.tsv, or give --probe-map.")
    'Check `inputs` in a--b/--c.tsv, or give `probe_map`.'
    """
    return _OPTION.sub(lambda option: f"`{(option[1] or 'inputs').replace('-', '_')}`", message)


def with_keywords(public: Any) -> Any:
    """Return a public name as Python callers get it: a function's errors name keywords."""
    if not isfunction(public):
        return public

    @wraps(public)
    def reworded(*args: Any, **keywords: Any) -> Any:
        try:
            return public(*args, **keywords)
        except InputError as error:
            error.args = (in_keywords(str(error)),)
            raise

    reworded.__module__ = "linmed"  # where pickle, and so a process pool, finds it
    return reworded
