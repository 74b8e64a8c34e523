"""What goes with a phenotype, and which changes go together, in words."""

import re

import polars as pl

from linmed.associate.associations import FEWEST_CARRIERS, FEWEST_FOR_SURVIVAL
from linmed.associate.features import TESTS
from linmed.associate.phenotypes import BURDEN, Phenotype
from linmed.core.words import listing
from linmed.report import words
from linmed.report.findings import Findings

COUNTED_CLASSES = 3  # in one sentence
LEVEL_NOUNS = {"arm": "arm changes", "peak": "peaks", "gene": "groups of genes"}
_CLASS_AND_VALUE = r"(.+?): ((?:mean )?[-\d][-\d./e+]*(?: events)?)(?:; |$)"


def association_sentence(findings: Findings, phenotype: Phenotype) -> str:
    """Give the best finding of each level, and say which remain once burden is allowed for."""
    fdr = findings.config["fdr"]
    adjust = [name for name in findings.config["adjust"] if name.lower() != phenotype.name.lower()]
    subject = phenotype.name if phenotype.event is None else f"survival ({phenotype.name})"
    allowing = f", allowing for {listing(adjust, most=None)}" if adjust else ""
    tests = findings.hedged(findings.associations.filter(TESTS, phenotype=phenotype.name))

    def none_of(failed: pl.DataFrame, what: str) -> str:
        if failed.is_empty():
            fewest = FEWEST_CARRIERS if phenotype.event is None else FEWEST_FOR_SURVIVAL
            return (
                f"No change has the {fewest} carriers and {fewest} others that a test against "
                f"{subject} needs."
            )
        best = failed.sort("q", "p_strict", maintain_order=True).row(0, named=True)
        return (
            f"No {what} goes with {subject} at {words.rate(fdr)}{allowing}; the nearest is "
            f"{_feature(best)} ({_evidence(best, phenotype)})."
        )

    if (found := tests.filter(pl.col("q") <= fdr)).is_empty():
        return none_of(tests, "change or measure of burden")
    changes = found.filter(pl.col("level") != BURDEN)
    clauses = []
    for rows in found.partition_by("level"):
        best = rows.row(0, named=True)
        plural = LEVEL_NOUNS.get(best["level"])
        among = f"{rows.height:,} {plural}, led by " if plural and rows.height > 1 else ""
        in_full = not plural or best["q"] == changes["q"].min()
        evidence = _evidence(best, phenotype) if in_full else words.q_value(best["q"])
        clauses.append(f"{among}{_feature(best)} ({evidence})")
    sentence = f"Associated with {subject}{allowing}: {'; '.join(clauses)}."
    if changes.is_empty():
        return f"{sentence} {none_of(tests.filter(pl.col('level') != BURDEN), 'single change')}"
    if BURDEN in map(str.casefold, adjust):
        return sentence
    return f"{sentence} Once burden is allowed for, {_remaining(changes, fdr)}."


def _remaining(changes: pl.DataFrame, fdr: float) -> str:
    remaining = changes.filter(pl.col("q_burden") <= fdr)
    if remaining.is_empty():
        best = changes.sort("q_burden", nulls_last=True, maintain_order=True).row(0, named=True)
        nearest = words.nearest(_feature(best), best["q_burden"])
        return f"no change remains at {words.rate(fdr)}{nearest}"
    if remaining.height == changes.height:
        return "this change remains" if changes.height == 1 else "all these changes remain"
    verb = "remains" if remaining.height == 1 else "remain"
    named = listing(map(_feature, remaining.to_dicts()), most=3)
    return f"{remaining.height:,} of these {changes.height:,} changes {verb}: {named}"


def _feature(test: words.Row) -> str:
    name, tied = test["feature"], test["group_size"] - 1
    if test["level"] == BURDEN:
        of_genome = name.replace("fraction_", "fraction of the genome ")
        return f"the {of_genome if of_genome != name else 'number of ' + name.replace('_', ' ')}"
    if test["level"] == "peak":
        return f"the {test['call']} peak at {name}"
    return f"{test['call']} of {name}" + f" with {words.count(tied, 'tied gene')}" * (tied > 0)


def _evidence(test: words.Row, phenotype: Phenotype) -> str:
    return ", ".join(filter(None, [_effect(test, phenotype), words.q_value(test["q"])]))


def _effect(test: words.Row, phenotype: Phenotype) -> str:
    """Give a hazard ratio, or else the counts, means or medians by class, or else a direction."""
    effect, hazard = test["effect"], test["measure"] == "hazard ratio"
    if hazard and effect and test["level"] != BURDEN:
        limits = "–".join(words.decimal(test[f"effect_{end}"]) for end in ("low", "high"))
        return f"hazard ratio {words.decimal(effect)}, 95% interval {limits}"
    if test["by_class"]:
        cells = re.findall(_CLASS_AND_VALUE, test["by_class"])
        shown = {
            name: f"{value} in {name if any(map(str.isalpha, name)) else f'class {name}'}"
            for name, value in cells
        }
        median = "median " * (test["level"] == BURDEN)
        if len(shown) > COUNTED_CLASSES and test["class"] in shown:
            return f"{median}{shown[test['class']]}, which stands out most of {len(shown)} classes"
        return median + ", ".join(shown.values())
    if effect is None:
        return ""
    # An effect per whole genome, or per breakpoint, would mislead.
    if hazard:
        return f"the more, the {'higher' if effect > 1 else 'lower'} the hazard"
    return f"{'rising' if effect > 0 else 'falling'} with {phenotype.name}"


def pairs_sentence(findings: Findings) -> str:
    """Give the pair of changes that most clearly go together or avoid each other."""
    if findings.cooccurrence.is_empty():
        return ""
    best, fdr = findings.cooccurrence.row(0, named=True), findings.config["fdr"]
    found = findings.cooccurrence.filter(pl.col("q") <= fdr).height
    either = "go together or avoid each other"
    if not found:
        result = f"no two changes {either} at {words.rate(fdr)}; the nearest are"
    elif found == 1:
        result = f"one pair of changes is {best['relation']}:"
    else:
        result = f"{found:,} pairs of changes {either}, led by"
    return (
        f"Beyond the samples' burden, {result} {best['first']} and {best['second']} (together in "
        f"{words.count(best['both'], 'sample')} for {best['expected']:.1f} expected, "
        f"{words.q_value(best['q'])})."
    )
