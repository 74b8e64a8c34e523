"""Moved to `linmed.core.profiles`."""

from linmed.core.profiles import ByContent

__all__ = ["ByContent"]
