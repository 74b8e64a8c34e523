"""What a GEO sample's free text says about its values: their kind, their scale and their sign."""

import re
from itertools import permutations

import polars as pl

from linmed.core.errors import InputError
from linmed.read.formats.free_text import dye, reference_place, stated_scale
from linmed.read.formats.soft import Record
from linmed.read.tables.cells import listed

_OTHER_ASSAY = re.compile(r"(?i:methyl|bisul[fp]|immunoprecip|binding/occupancy)|MeDIP|\bChIP\b")
_TEST = r"test|tumou?r|sample|experiment(?:al)?|patient|case"
_REFERENCE = r"ref(?:erence)?|control|normal"
_TERMS = {
    "roles": {"test": _TEST, "reference": _REFERENCE},
    "dyes": {
        "cy5": r"cy ?5|red|r|635|rProcessedSignal",
        "cy3": r"cy ?3|green|g|532|gProcessedSignal",
    },
    "channels": {"ch1": r"ch(?:annel)?[ _]?1", "ch2": r"ch(?:annel)?[ _]?2"},
}
_OVER = (
    r"(?: (?:dna|signal|channel|intensity|sample))*(?: ?\([^()]*\))?"
    r"(?: ?/ ?|[ -](?:over|to|vs\.?|versus)[ -])"
)
_OPPOSITE: dict[str | None, str] = {
    one: other for terms in _TERMS.values() for one, other in permutations(terms)
}
_MINUS = re.compile(
    r"(?i)^[-−] |(^|[=:( ])([-−](1 ?[*x] ?)?|minus |negative (of )?(the )?)"
    r"(log|ln\b|[\[(]|\w+_VALUE)"
)
_TURNED = re.compile(rf"{_MINUS.pattern}|inver[st]|negat(ed|ion)|flipped|reversed|sign ")
_ABOUT_CALLS = re.compile(
    r"(?i)threshold|cut-?off|m(in|ax)imum|at least|(greater|less|more) than|[<>≤≥±]"
    r"|ratios? (of|above|below) [-+]?\d*\.\d|\b(gains?|loss(es)?|aberra\w+|amplifications?)\b"
)
_GENOTYPES = re.compile(r"(?i)genotyp|\bcalls?\b|allele")
# Whether values are reference over test: by the record, and by the user's test channel. Either is
# None if it does not tell. So is the user's, if the record defines the values by role.
Sign = tuple[bool | None, bool | None]


def why_unusable(sample: Record, series: Record) -> str | None:
    """Return what a sample is instead, if it is not an array of human copy number."""
    organism = sample.text("organism", "organism_ch1", "organism_ch2")
    material = sample.text("molecule_ch1") or sample.text("type")
    if sample.text("type") == "SRA":
        return "sequencing reads"
    if re.search("RNA|protein", material):
        return "expression data"
    if organism and "homo sapiens" not in organism.lower():
        return f"{organism.split(';')[0]}, whose probes have no positions on the human genome"
    defined = sample.definition
    if _GENOTYPES.search(defined) and not re.search(r"(?i)ratio\b|log|copy", defined):
        return "genotypes"
    types = series.fields.get("type", [])
    if types and all("variation" in kind.lower() for kind in types):
        return None
    # A series of several types does not tell which of them a sample has. Kits serve several too.
    assay = sample.text("hyb_protocol", "label_protocol_ch1") + defined
    is_other = _OTHER_ASSAY.search(assay) and not re.search(r"CGH|(?i:comparative genomic)", assay)
    if is_other or (types and all(map(_OTHER_ASSAY.search, types))):
        return "methylation or protein binding data"
    return None


def left_out_notes(left_out: dict[str, list[str]]) -> list[str]:
    """Return a note for each reason, with its samples."""
    return [f"GEO samples left out ({why}): {listed(who)}." for why, who in left_out.items()]


def value_scale(sample: Record, values: pl.Series) -> str:
    """Return the first scale that the record states and that the values do not contradict."""
    stated = list(filter(None, map(stated_scale, [*_definitions(sample), _processing(sample)])))
    if fitting := [s for s in stated if values.count() < 30 or _fits(s, values.drop_nulls())]:
        return fitting[0]
    doubt = stated and f"its values do not look like the stated {stated[0]}"
    raise InputError(
        f"{doubt or 'no scale is stated'}{_quoted(sample)}. If the values are copy-number ratios, "
        "give --scale log2, --scale log10, --scale ln or --scale ratio."
    )


def read_sign(sample: Record, test_channel: str | None) -> Sign:
    """Return the sample's sign, trusting the definition of VALUE over the text on processing."""
    if sample.text("channel_count") == "1":
        return False, None
    role, top = _defined_ratio(sample)
    test, is_plain = _test_channel(sample), not _TURNED.search(sample.definition)
    by_dyes = _differ(sample, top, test)
    if role and by_dyes in (None, role == "reference"):
        return role == "reference", None
    recorded = None if role else by_dyes
    if not role and recorded is None and is_plain:
        said_role, said_top = _ratio(_processing(sample))
        top = top or said_top
        by_dyes = _differ(sample, top, test)
        recorded = said_role == "reference" if said_role else by_dyes
        if by_dyes not in (None, recorded):
            recorded = None
        elif recorded is None and not top and _differ(sample, "cy5", test) is False:
            recorded = False  # GEO asks for test over reference, and scanners give Cy5 over Cy3
    sign = recorded, _differ(sample, top or "cy5", test_channel)
    if sign == (None, None):
        keep, reverse = top or "cy5", _OPPOSITE[top or "cy5"]
        raise InputError(
            f"the record does not settle which way round the ratios are{_quoted(sample)}. Give "
            f"--test-channel {keep} if they are test over reference, or --test-channel {reverse} "
            "if they are reference over test."
        )
    return sign


def dye_of_test(sample: Record) -> str | None:
    """Return the dye of the test DNA, if the record shows it."""
    return _dye_of(sample, _test_channel(sample))


def _definitions(sample: Record) -> list[str]:
    """Return the description of VALUE, and of the columns it refers to."""
    words = dict.fromkeys(re.findall(r"\b(?!VALUE\b)[A-Z][A-Z\d_]*\b", sample.definition))
    return [sample.definition, *(sample.columns[w][:2000] for w in words if w in sample.columns)]


def _processing(sample: Record) -> str:
    """Return the text on processing, less the sentences on how changes were called."""
    sentences = _sentences(sample.text("data_processing")[:20_000])
    return "; ".join(sentence for sentence in sentences if not _ABOUT_CALLS.search(sentence))


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<!vs)[.;] ", " ".join(text.split()))


def _quoted(sample: Record) -> str:
    described = sample.definition or sample.text("data_processing")
    return f" (it says {described[:160]!r})" if described else ""


def _fits(scale: str, values: pl.Series) -> bool:
    if not (neutral := {"ratio": 1, "copies": 2}.get(scale)):
        return (values < 0.5).sum() > 0.05 * len(values)
    is_near = values.is_between(neutral / 2, neutral * 2)
    return 20 * (values < 0).sum() < len(values) < 2 * is_near.sum()


def _defined_ratio(sample: Record) -> tuple[str | None, str | None]:
    """Return the role and the dye or channel on top of VALUE, which may be minus another ratio."""
    described, *referred = _definitions(sample)
    (role, top), is_minus = _ratio(described), _MINUS.search(described)
    if is_minus:  # a role beside the formula says what comes out
        role, top = role if top or "[" in described else _OPPOSITE.get(role), _OPPOSITE.get(top)
    elif _TURNED.search(described):
        return None, None  # "inverted ratio (Cy5/Cy3)" may be either
    for ratio in map(_ratio, referred):
        its_role, its_top = map(_OPPOSITE.get, ratio) if is_minus else ratio
        role, top = role or its_role, top or its_top
    return role, top


def _ratio(text: str) -> tuple[str | None, str | None]:
    """Return the role and the dye or channel that a text puts on top, where it does so one way."""
    # "Tumour versus normal DNA was hybridised" gives no direction.
    sentences = _sentences(text.replace("_", " "))
    text = "; ".join(s for s in sentences if re.search(r"(?i)\b(ratio|log|ln\b)", s))
    found = {}
    for kind, terms in _TERMS.items():
        tops = [
            top
            for top, bottom in permutations(terms)
            if re.search(rf"(?i)\b(?:{terms[top]}){_OVER}(?:{terms[bottom]})\b", text)
        ]
        found[kind] = tops[0] if len(tops) == 1 else None
    return found["roles"], found["dyes"] or found["channels"]


def _test_channel(sample: Record) -> str | None:
    sources = [sample.text(f"source_name_ch{n}", f"target_source{n}") for n in "12"]
    details = [sample.text(f"characteristics_ch{n}") for n in "12"]
    return {0: "ch2", 1: "ch1", None: None}[reference_place(sources, details)]


def _dye_of(sample: Record, channel: str | None) -> str | None:
    if channel not in ("ch1", "ch2"):
        return channel
    labels = ([sample.text(f"{field}_ch{n}") for field in ("label", "source_name")] for n in "12")
    dyes = [dye(label) or dye(name) for label, name in labels]
    return dyes[channel == "ch2"] if dyes[0] != dyes[1] else None


def _differ(sample: Record, one: str | None, other: str | None) -> bool | None:
    """Tell whether two dyes or channels are different ones, if the record can match them."""
    if one and other and one[:2] != other[:2]:
        one, other = _dye_of(sample, one), _dye_of(sample, other)
    return one != other if one and other else None
