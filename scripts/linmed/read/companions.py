"""Moved to `linmed.read.arrays`."""

from linmed.read.arrays import ArrayFile, array_files

__all__ = ["ArrayFile", "array_files"]
