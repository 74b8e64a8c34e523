"""What the gaps between segments mean: neutral in a list of changes, and otherwise missing."""

from linmed.core.profiles import with_neutral_gaps

__all__ = ["with_neutral_gaps"]
