"""What submitters write about a hybridisation: its scale, its dyes and its reference."""

import re
from collections.abc import Sequence

_LOG = (
    r"(?<!cata)log(?:arithm)?(?:s|ged|[ -]?transformed)?[ _(-]*"
    r"(?:(?:ratios?[ (]*)?(?:to |in )?(?:the )?base[ _-]?)?"
)
_SCALES = {
    "log2": rf"{_LOG}2(?![\d.]\d|\d)|base[ -]2 log|log ?R ratio",
    "log10": rf"{_LOG}10(?!\d)|base[ -]10 log",
    "ln": r"\bln\b|natural log|\bloge\b",
}
_DYES = {"cy5": r"cy(anine)?[ -]?5|alexa\D{0,8}647", "cy3": r"cy(anine)?[ -]?3|alexa\D{0,8}555"}
_REFERENCE = re.compile(r"(?i)(?<![a-z])(ref(erence)?|promega)(?![a-z])")
_LIKELY_REFERENCE = re.compile(
    r"(?i)(?<![a-z])(control|normal|healthy|pool(ed)?|(fe)?male)(?![a-z])"
)
_LIKELY_TEST = re.compile(r"(?i)tumou?r|cancer|[a-z]oma\b|patient|cell line|\btest\b")
_COMPARISON = re.compile(r"(?i)\b(vs|versus|against|compared|relative to|co-?hybridi[sz]ed)\b")


def stated_scale(text: str) -> str | None:
    """Return the scale that a text names, unless it names none or several.

    >>> [stated_scale(text) for text in ("Log (base 2) of R/G", "ratio Cy5/Cy3", "log ratio")]
    ['log2', 'ratio', None]
    """
    text = " ".join(text.split())
    if found := [scale for scale, pattern in _SCALES.items() if re.search(pattern, text, re.I)]:
        return found[0] if len(found) == 1 else None
    if re.search(r"(?i)(?<![a-z])log|\blg", text):
        return None
    if re.search(r"(?i)(?<![a-z])ratios?\b", text):
        return "ratio"
    return "copies" if re.search(r"(?i)copy[ _]?number", text) else None


def dye(label: str) -> str | None:
    """Return `cy5` for a red label and `cy3` for a green one.

    >>> dye("Cyanine-5"), dye("Cy3: male reference"), dye("Cy3, Cy5")
    ('cy5', 'cy3', None)
    """
    found = [name for name, pattern in _DYES.items() if re.search(pattern, label, re.IGNORECASE)]
    return found[0] if len(found) == 1 else None


def reference_place(names: Sequence[str], details: Sequence[str] = ()) -> int | None:
    """Return which of two sources is the reference DNA, if just one of them looks it.

    >>> reference_place(["normal breast", "male reference"]), reference_place(["normal", "control"])
    (1, None)
    """
    # "Tumour versus reference" describes the array, and neither of its sources.
    names, details = ([t * (not _COMPARISON.search(t)) for t in own] for own in (names, details))
    is_test = [bool(_LIKELY_TEST.search(name)) for name in names]
    signs = [(_REFERENCE, names), (_REFERENCE, details), (_LIKELY_REFERENCE, names)]
    found = ([bool(pattern.search(text)) for text in texts] for pattern, texts in signs)
    likely = next(filter(any, found), [])
    # "Male breast cancer" is no reference, but "normal blood of the patient" may be one.
    if len(likely) > 1 and all(likely):
        likely = [not test for test in is_test]
    place = likely.index(True) if sum(likely) == 1 else None
    return None if place is not None and is_test[place] and not all(is_test) else place
