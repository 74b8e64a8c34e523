"""What a run found, in the few sentences that an abstract would give it."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from linmed.associate.phenotypes import BURDEN, Phenotype
from linmed.core.words import listing
from linmed.report import words
from linmed.report.findings import Findings
from linmed.report.power import power_in_brief

NAMED = 3  # arms, peaks or samples in one list
MOST_CLASSES = 4  # whose numbers one sentence gives
UNFLAGGED = pl.col("flag").is_null()
IS_CALLED = pl.col("call").is_in(list(words.PLURALS))
ARM_SHARE = pl.when(call="gain").then("gain_share").otherwise("loss_share")
NOUNS = {"arm": "arm change", "peak": "peak", "gene": "group of genes"}


def summary_sentences(findings: Findings) -> list[str]:
    """Say what the cohort shares, how sure that is, and whether the arrays were any good."""
    return [*finding_sentences(findings), *check_sentences(findings)]


def finding_sentences(findings: Findings) -> list[str]:
    """Lead with arms or, if none stands out, with the first of peaks and regions that does."""
    if len(findings.samples) == 1:
        return _one_sample(findings)
    landscape = [_arms(findings), _peaks(findings), _regions(findings)]
    lead = (
        0
        if findings.arms.filter(IS_CALLED).height
        else 1
        if findings.peaks.filter(UNFLAGGED).height
        else 2
    )
    landscape.insert(0, landscape.pop(lead))
    associations = [association_sentence(findings, found) for found in findings.phenotypes]
    associations.sort(key=lambda sentence: sentence.startswith("No "))
    return list(
        filter(
            None, [*landscape[:2], _burden(findings), *associations, _pairs(findings), landscape[2]]
        )
    )


def check_sentences(findings: Findings) -> list[str]:
    """Say how far the findings can be trusted."""
    of_cohort = [_flagged(findings), power_in_brief(findings.power, findings.segmented)]
    of_samples = [_accuracy(findings), _baselines(findings), _quality(findings)]
    return list(filter(None, of_cohort + of_samples if len(findings.samples) > 1 else of_samples))


def _rate(findings: Findings) -> str:
    return f"a false-discovery rate of {words.setting_percent(findings.config['fdr'])}"


def _nearest(what: str, q: float | None) -> str:
    return f"; the nearest is {what} ({words.q_value(q)})"


def _by_call(ranked: pl.DataFrame, in_words: Callable[[words.Row], str]) -> dict[str, str]:
    """List the first rows of either direction."""
    rows = {call: ranked.filter(call=call).head(NAMED).to_dicts() for call in words.PLURALS}
    return {call: listing(map(in_words, found)) for call, found in rows.items() if found}


def _one_sample(findings: Findings) -> list[str]:
    (name,), alone = findings.samples, "One sample can share nothing, so this is its own profile."
    if findings.burden.is_empty() or findings.burden["fraction_altered"][0] is None:
        return [alone]
    own, arms = findings.burden.row(0, named=True), findings.arm_states
    state = arms[arms.columns[-1]]
    altered = [
        f"{verb} {listing(arms['arm'].filter(carried), most=12)}"
        for verb, carried in (("gained", state > 0), ("lost", state < 0))
        if carried.any()
    ]
    return [
        f"{name} has {words.percent(own['fraction_altered'])} of its genome altered, with "
        f"{words.count(own['amplifications'], 'amplification')} and "
        f"{words.count(own['deep_losses'], 'deep loss', 'deep losses')}.",
        f"It has {', and '.join(altered)}." if altered else "It has no arm gained or lost.",
        alone,
    ]


def _arms(findings: Findings) -> str:
    def in_words(arm: words.Row) -> str:
        return f"{arm['arm']} ({words.percent(arm['share'])})"

    arms = findings.arms.with_columns(share=ARM_SHARE)
    leaders = _by_call(arms.sort("share", descending=True, maintain_order=True), in_words)
    if leaders:
        verbs = {"gain": "gain", "loss": "lose"}
        changes = ", and ".join(f"{verbs[call]} {named}" for call, named in leaders.items())
        return f"The {len(findings.samples):,} samples most often {changes}."
    none = f"No arm is gained or lost more often than the others, at {_rate(findings)}"
    if (altered := arms.filter(pl.max_horizontal("gain_share", "loss_share") > 0)).is_empty():
        return f"{none}; no sample has an arm altered."
    best = altered.sort("q", nulls_last=True, maintain_order=True).row(0, named=True)
    call = max(words.PLURALS, key=lambda call: best[f"{call}_share"])
    what = f"{call} of {best['arm']} in {words.percent(best[f'{call}_share'])}"
    return f"{none}{_nearest(what, best['q'])}."


def _peak_name(peak: words.Row) -> str:
    if not peak["target"]:
        return words.place(peak)
    return f"{peak['target']} ({words.place(peak)})"


def _peaks(findings: Findings) -> str:
    peaks = findings.peaks.filter(UNFLAGGED)
    if peaks.height:
        stand = "stands out, marked" if peaks.height == 1 else "stand out, led"
        leaders = ", and ".join(
            f"by {c} of {named}" for c, named in _by_call(peaks, _peak_name).items()
        )
        return f"{words.count(peaks.height, 'focal peak')} {stand} {leaders}."
    unflagged = "unflagged " if findings.peaks.height else ""
    none = f"No {unflagged}focal peak stands out at {_rate(findings)}"
    if findings.nearest_peak.is_empty():
        return f"{none}, and there was no other candidate."
    best = findings.nearest_peak.row(0, named=True)
    what = f"{best['call']} of {best['target'] or words.place(best)}"
    return f"{none}{_nearest(what, best['q'])}."


def _regions(findings: Findings) -> str:
    regions = findings.regions.filter(UNFLAGGED)
    least = words.setting_percent(findings.config["min_share"])
    rule = f"at least {least} of the {len(findings.samples):,} samples, at {_rate(findings)}"
    if regions.height:
        counts = {call: regions.filter(call=call).height for call in words.PLURALS}
        found = listing(
            words.count(n, call, words.PLURALS[call]) for call, n in counts.items() if n
        )
        axis = findings.axis
        edges = np.append(0, np.cumsum(axis.right - axis.left))
        first = np.searchsorted(axis.right, axis.at(regions, "start"))
        stop = np.searchsorted(axis.left, axis.at(regions, "end"))
        share = (edges[stop] - edges[first]).sum() / edges[-1]
        extent = words.percent(min(share, 1)) if share >= 0.01 else "under 1%"
        return f"Changes shared by {rule}, cover {extent} of the genome, in {found}."
    none = f"No {'unflagged ' if findings.regions.height else ''}gain or loss is shared by {rule}"
    calls = findings.calls.with_columns(findings.cohort.probes["chrom", "start"])
    uncalled = calls.filter(~IS_CALLED, pl.col("q").is_not_null())
    if uncalled.is_empty():
        return f"{none}."
    share = pl.max_horizontal("gain_pi", "loss_pi").fill_null(0)
    best = uncalled.bottom_k(1, by=["q", -share, "chrom", "start"]).row(0, named=True)
    call = max(words.PLURALS, key=lambda call: best[f"{call}_pi"] or 0)
    what = f"{call} at {words.place(best)} in {words.percent(best[f'{call}_pi'])}"
    return f"{none}{_nearest(what, best['q'])}."


def _flagged(findings: Findings) -> str:
    counts = [
        f"{words.count(number, noun)} flagged “{flag}”"
        for noun, table in (("peak", findings.peaks), ("region", findings.regions))
        for flag, number in table["flag"].drop_nulls().value_counts().sort("flag").rows()
    ]
    return (
        f"Left out of these counts, as likely inherited or technical: {listing(counts, most=None)}."
        if counts
        else ""
    )


def _burden(findings: Findings) -> str:
    if (
        findings.burden.is_empty()
        or (altered := findings.burden["fraction_altered"].drop_nulls()).is_empty()
    ):
        return ""
    low, median, high = map(words.percent, np.quantile(altered, [0.25, 0.5, 0.75]))
    return f"The median sample has {median} of its genome altered (quartiles {low} and {high})."


def association_sentence(findings: Findings, phenotype: Phenotype) -> str:
    """Give the best finding of each level, and say which remain once burden is allowed for."""
    if findings.associations.is_empty():
        return ""
    fdr, adjust = findings.config["fdr"], findings.config["adjust"]
    tests = findings.associations.filter(
        pl.col("q").is_not_null(), pl.col("feature") == pl.col("group"), phenotype=phenotype.name
    )
    subject = phenotype.name if phenotype.event is None else f"survival ({phenotype.name})"
    allowing = f", allowing for {listing(adjust, most=None)}" if adjust else ""
    if tests.is_empty():
        return f"No change has enough carriers to be tested against {subject}."
    if (found := tests.filter(pl.col("q") <= fdr)).is_empty():
        best = tests.sort("q", "p", maintain_order=True).row(0, named=True)
        return (
            f"No measure of burden, arm, peak or gene goes with {subject} at {_rate(findings)}"
            f"{allowing}; the nearest is {_feature(best)} ({_evidence(best)})."
        )
    changes = found.filter(pl.col("level") != BURDEN)
    clauses = []
    for (level,), rows in found.group_by("level", maintain_order=True):
        best = rows.row(0, named=True)
        among = (
            "" if level == BURDEN or rows.height == 1 else f"{_tests(level, rows.height)}, led by "
        )
        in_full = level == BURDEN or best["q"] == changes["q"].min()
        clauses.append(
            f"{among}{_feature(best)} ({_evidence(best) if in_full else words.q_value(best['q'])})"
        )
    sentence = f"Associated with {subject}{allowing}: {'; '.join(clauses)}."
    if changes.is_empty() or BURDEN in map(str.casefold, adjust):
        return sentence
    return f"{sentence} Once burden is allowed for, {_remaining(changes, fdr)}."


def _remaining(changes: pl.DataFrame, fdr: float) -> str:
    remaining = changes.filter(pl.col("q_burden") <= fdr)
    if remaining.is_empty():
        best = changes.sort("q_burden", nulls_last=True, maintain_order=True).row(0, named=True)
        return "none of these changes remains" + _nearest(_feature(best), best["q_burden"])
    if remaining.height == changes.height:
        return "this change remains" if changes.height == 1 else "these changes remain"
    named = listing(map(_feature, remaining.to_dicts()), most=NAMED)
    return f"{named} {'remains' if remaining.height == 1 else 'remain'}"


def _tests(level: str, number: int) -> str:
    return words.count(number, NOUNS[level], "groups of genes" if level == "gene" else None)


def _feature(test: words.Row) -> str:
    if test["level"] == BURDEN:
        return f"burden by {test['feature'].replace('_', ' ')}"
    if test["level"] == "peak":
        return f"the {test['call']} peak at {test['feature']}"
    tied = test["group_size"] - 1
    return f"{test['call']} of {test['feature']}" + (
        f" with {words.count(tied, 'tied gene')}" if tied else ""
    )


def _evidence(test: words.Row) -> str:
    return ", ".join(filter(None, [_effect(test), words.q_value(test["q"])]))


def _effect(test: words.Row) -> str:
    """Give a hazard ratio, or else the counts, means or medians by class, or else a direction."""
    effect, hazard = test["effect"], test["measure"] == "hazard ratio"
    if hazard and effect and test["level"] != BURDEN:
        limits = "–".join(words.decimal(test[f"effect_{end}"]) for end in ("low", "high"))
        return f"hazard ratio {words.decimal(effect)}, 95% interval {limits}"
    if test["by_class"]:
        cells = dict(re.findall(r"(.+?): ([^;:]+)(?:; |$)", test["by_class"]))
        shown = {
            name: f"{value} in {'class ' * name.isdigit()}{name}" for name, value in cells.items()
        }
        median = "median " * (test["level"] == BURDEN)
        if len(shown) > MOST_CLASSES and test["class"] in shown:
            return f"{median}{shown[test['class']]}, which stands out most of {len(shown)} classes"
        return median + ", ".join(shown.values())
    if effect is None:
        return ""
    # An effect per whole genome, or per breakpoint, would mislead.
    if hazard:
        return "worse with more" if effect > 1 else "better with more"
    return "higher with more" if effect > 0 else "lower with more"


def _pairs(findings: Findings) -> str:
    if findings.cooccurrence.is_empty():
        return ""
    best = findings.cooccurrence.row(0, named=True)
    pair = (
        f"{best['first']} and {best['second']} (together in {words.count(best['both'], 'sample')} "
        f"for {best['expected']:.1f} expected, {words.q_value(best['q'])})"
    )
    found = findings.cooccurrence.filter(pl.col("q") <= findings.config["fdr"]).height
    if not found:
        return (
            f"Beyond the samples' burden, no two changes go together or avoid each other at "
            f"{_rate(findings)}; the nearest are {pair}."
        )
    if found == 1:
        return f"Beyond the samples' burden, one pair of changes is {best['relation']}: {pair}."
    return (
        f"Beyond the samples' burden, {found:,} pairs of changes go together or avoid each other, "
        f"led by {pair}."
    )


def _accuracy(findings: Findings) -> str:
    if findings.roc_summary.is_empty():
        return ""
    rows = findings.roc_summary.filter(score="adaptive", model="empirical").drop_nulls("auc")
    named = [
        f"{words.decimal(auc)} for {words.PLURALS[direction]}"
        + ("" if low is None else f" (95% interval {words.decimal(low)}–{words.decimal(high)})")
        for direction, auc, low, high in rows["direction", "auc", "auc_low", "auc_high"].rows()
    ]
    if not named:
        return ""
    return f"Against the known regions, the AUC is {listing(named)}; 0.5 is chance and 1 perfect."


def _baselines(findings: Findings) -> str:
    names = findings.cohort.qc.filter("used", pl.col("other_offset").is_not_null())["sample"]
    if names.is_empty():
        return ""
    return (
        f"Two baselines fit about equally in {words.count(names.len(), 'sample')}: "
        f"{listing(names)}. qc.tsv gives both, and the sheet's offset settles which is neutral."
    )


def _quality(findings: Findings) -> str:
    flagged = findings.cohort.qc.filter("used", pl.col("flag").is_not_null())
    names = flagged["sample"].to_list()
    if not names:
        return "No array was flagged by the quality checks."
    names[0] += f" ({flagged['flag'][0]})"  # every reason would be too long
    return (
        f"The quality checks flagged {words.count(len(names), 'array')}, which "
        f"{'was' if len(names) == 1 else 'were'} kept: {listing(names, most=NAMED)}."
    )


def changes_sentence(changes: pl.DataFrame) -> str:
    """Count what moved since the previous results."""
    if changes.is_empty():
        return ""
    counted = changes.group_by("kind", "change", maintain_order=True).len()
    moves = [f"{words.count(number, kind)} {change}" for kind, change, number in counted.rows()]
    return f"Since the previous results: {listing(moves, most=None)}."
