"""The model of a sample: its baseline and the step of one copy, and from them its states."""

from linmed.prepare.ploidy.model import fit_ploidy
from linmed.prepare.ploidy.states import segment_states

__all__ = ["fit_ploidy", "segment_states"]
