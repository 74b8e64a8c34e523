"""What a heading says: the quantity in its column, and in whom it was measured.

Tools build their headings from few words, so `LOG2_COPY_RATIO_POSTERIOR_10`, `probloss.T1` and
`T1.Log R Ratio` are all read word by word. Whatever is no such word is the owner.
"""

import re
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

from linmed.read.tables.cells import key


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LOGS = _words("log log2 log10 logr lrr l2r cnlr chip")
_RATIOS = _words("ratio ratios rat depthratio copyratio fold")
_COPIES = _words("cn tcn copy copies copynum copynumber copynumbers copycount ntot")
_SEGMENT = _words("seg segm segment segmented")
_LEVELS = _words("mean median average avg val value values raw lower upper")
_CORRECTED = _words("corrected adjusted normalized normalised denoised")
_VALUES = _LOGS | _RATIOS | _COPIES | _SEGMENT | _LEVELS | _CORRECTED
# Statistics of a profile that can be negative fractions, as log ratios are.
_SIGNED = _words(
    "z zscore score smooth smoothed smoothing ci lcl ucl quantile percentile posterior "
    "diff difference statistic likelihood loglik odds lod min max amplification deletion"
)
# Those that cannot, and annotation. A column that is negative after all is a sample.
_PROBABILITIES = _words("p q pval qval pvalue qvalue fdr prob probability")
_UNSIGNED = _PROBABILITIES | _words(
    "sd stdev stddev std sigma se err error variance mad "
    "call calls state status flag flags type event baf maf vaf allele allelic fraction "
    "frac freq frequency loh major minor nmajor nminor purity ploidy cellularity n num number "
    "count counts reads depth coverage weight weights quality marker markers mark probes points "
    "bins snps clones gc cpg map mappability uniqueness repeat rmask blacklist conservation tm "
    "temp reptiming bases len length width size mid cm order index idx rank limit row col column "
    "block strand arm band gene entrez refseq unigene locuslink genbank accession symbol sequence "
    "description note notes comment comments remarks build version use unnamed spot"
)
_QUALIFIERS = _words(
    "r no nr tn total weighted norm posterior50 probe feature control cbs hmm clust signal fc of "
    "id name content percent pct chr chrom genome genomic pos position abs cum cyto gain loss amp "
    "del dloss change ln ballele lo hi low high"
)
_ALL = _VALUES | _SIGNED | _UNSIGNED | _QUALIFIERS
_LONGEST_WORD = max(map(len, _ALL))
_NUMBERED = r"(?:posterior(?![ _.]?50)|ci(?=[ _.]?9)|quantile|percentile|unnamed)"
_TOKEN = re.compile(
    rf"(?i:(?:{_NUMBERED}|posterior|log)[ _.:(]*\d+(?![a-z])|[pq][ _.-]val(?:ue)?|b[ _.-]allele)"
    r"|[^\W_]+?(?=[\W_]|$|(?<=[a-z\d])[A-Z][A-Za-z])"
)
_SAMPLE_NAME = re.compile(
    r"(?i:tum|normal|control|primar|metast|relaps|recurr|blood|germl|sample|patient)"
    r"|(^|[\W_])[a-hA-HTN]$|[a-z][A-H]$"
)


class Heading(NamedTuple):
    """A heading's words for its quantity, and the rest.

    >>> parse_heading("T1.Log R Ratio"), parse_heading("SEGVALUE"), parse_heading("P1_N")
    (Heading(owner='T1', words=('logr', 'ratio')), Heading(owner='', words=('seg', 'value')), \
Heading(owner='P1_N', words=()))
    """

    owner: str
    words: tuple[str, ...] = ()

    def says(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)

    @property
    def names_value(self) -> bool:
        return self.says(_VALUES)

    @property
    def names_ratio(self) -> bool:
        return self.names_segments or self.says(_LOGS | _RATIOS)

    @property
    def names_segments(self) -> bool:
        """Whether the words are those of a SEG file's value, such as `seg.mean` or `Seg.CN`."""
        return self.says(_SEGMENT) and self.says(_VALUES - _SEGMENT)

    @property
    def scale(self) -> str | None:
        """The scale that the words suggest, which the values may yet contradict."""
        if "ln" in self.words and not self.owner:  # with one, it may be a lymph node
            return "ln"
        if self.says(_LOGS | _SEGMENT):
            return "log10" if "log10" in self.words else "log2" if self.says(_LOGS) else None
        return "ratio" if self.says(_RATIOS) else "copies" if self.says(_COPIES) else None

    def is_statistic(self, signed: bool = False) -> bool:
        """Tell whether the column describes a profile. It is `signed` if it holds log ratios."""
        if self.owner.isdigit():  # as samples are: GC 12
            return False
        is_log_p = self.says(_LOGS) and self.says(_PROBABILITIES)
        return is_log_p or self.says(_SIGNED) or (self.says(_UNSIGNED) and not signed)

    def rank(self, signed: bool) -> tuple[int, ...]:
        """Order the values of one profile: the nearest to the measured log ratio comes first."""
        if self.words in (("seg",), ("segment",)) and not signed:
            kind = 8  # the segment's number
        elif self.says(_COPIES) and not (signed or self.says(_RATIOS | _SEGMENT)):
            kind = 6 + self.says(_LOGS)  # copies, or copies that were worked out from a logarithm
        elif self.names_ratio and self.scale != "ratio":
            kind = 0 if self.says(_LOGS) else 1
        else:
            kind = 2 if not self.words else 3 if signed else 4 if self.says(_RATIOS) else 5
        preferred = self.says(_CORRECTED | {"total"})
        return self.says(_UNSIGNED), kind, not preferred, len(self.words), "mean" not in self.words


@lru_cache(maxsize=4096)
def _split(text: str) -> tuple[str, ...] | None:
    """Return the known words that make up a text, the longest first, if there are such."""
    for length in range(min(len(text), _LONGEST_WORD), 0, -1):
        if text[:length] in _ALL and (rest := _split(text[length:])) is not None:
            return text[:length], *rest
    return None if text else ()


@lru_cache(maxsize=2**16)
def parse_heading(text: str) -> Heading:
    """Take the words of a quantity off both ends of a heading."""
    plain = re.sub(r"\([^()]*/[^()]*\)", "", text[:120])  # (Cy5/Cy3)
    tokens = list(_TOKEN.finditer(plain))
    keys = [re.sub(rf"({_NUMBERED})\d+", r"\1", key(token[0])) for token in tokens]
    # Letters that spell only the shortest words are a name: ZR-75-1, CIN1.
    words = [_split(token) or ("", "") for token in keys]
    unknown = [n for n, some in enumerate(words) if some[1:] and max(map(len, some)) < 3]
    first, stop = (unknown[0], unknown[-1] + 1) if unknown else (0, 0)
    # A capital belongs to the name: P1_N, Z-138.
    is_capital = [re.fullmatch("[A-Z]", token[0]) is not None for token in tokens]
    stop += bool(unknown) and any(is_capital[stop : stop + 1])
    first -= bool(first) and is_capital[first - 1]
    owner = plain[tokens[first].start() : tokens[stop - 1].end()] if unknown else ""
    heading = Heading(owner, _split("".join(keys[:first] + keys[stop:])) or ())
    is_quantity = len(text) > 1 and heading.says(_VALUES | _SIGNED | _UNSIGNED)
    return heading if is_quantity else Heading(text)


def is_numbered(text: str) -> bool:
    """Tell whether a heading has a digit, other than that of `log2`."""
    return any(map(str.isdigit, parse_heading(text).owner))


def names_sample(text: str) -> bool:
    """Tell whether a name is numbered, lettered or that of a tissue, as no quantity's is.

    >>> [names_sample(name) for name in ("T1", "tumB", "blood", "HeLa", "fitted_log2")]
    [True, True, True, False, False]
    """
    return is_numbered(text) or bool(_SAMPLE_NAME.search(parse_heading(text).owner))


def owner_among(text: str, owners: Container[str]) -> str | None:
    """Return the longest of the `owners` with which a heading begins or ends."""
    cuts = list(re.finditer(r"[ _.:(-]", text := text.removesuffix(")")))
    ends = [part for cut in cuts for part in (text[: cut.start()], text[cut.end() :]) if part]
    return max(filter(owners.__contains__, ends), key=len, default=None)
