"""Moved to `linmed.fetch.sources`."""

from linmed.fetch.sources import named_by_source, shown_name

__all__ = ["named_by_source", "shown_name"]
