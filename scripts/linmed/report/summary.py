"""What a run found, in the few sentences that an abstract would give it."""

from collections.abc import Callable

import numpy as np
import polars as pl

from linmed.annotate.names import with_names
from linmed.core.words import listing
from linmed.prepare.quality import NOISE_FACTOR
from linmed.prepare.signs import CLEAR_R
from linmed.report import words
from linmed.report.associations import association_sentence, pairs_sentence
from linmed.report.findings import LIKELY_TARGET, UNFLAGGED, Findings
from linmed.report.power import power_in_brief

AUTOSOMES = 22
NAMED = 3  # arms, peaks or samples in one list
MOST_NAMED = 20  # where the reader needs every name
IS_CALLED = pl.col("call").is_in(list(words.PLURALS))
ARM_SHARE = pl.when(call="gain").then("gain_share").otherwise("loss_share")


def summary_sentences(findings: Findings) -> list[str]:
    """Say what the cohort shares, how sure that is, and whether the arrays were any good."""
    return [*finding_sentences(findings), *check_sentences(findings)]


def finding_sentences(findings: Findings) -> list[str]:
    """Lead with arms or, if none stands out, with the first of peaks and regions that does."""
    if len(findings.samples) == 1:
        return _one_sample(findings)
    arms, peaks, regions = _arms(findings), peaks_sentence(findings), regions_sentence(findings)
    if findings.arms.filter(IS_CALLED).height:
        first, last = [arms, peaks], regions
    elif findings.peaks.filter(UNFLAGGED).height:
        first, last = [peaks, arms], regions
    else:
        first, last = [regions, arms], peaks
    associations = [association_sentence(findings, found) for found in findings.phenotypes]
    associations.sort(key=lambda sentence: sentence.startswith("No "))
    rest = [_burden(findings), *associations, pairs_sentence(findings), last]
    return [*first, *filter(None, rest)]


def check_sentences(findings: Findings) -> list[str]:
    """Say how far the findings can be trusted."""
    of_cohort = [_flagged(findings), power_in_brief(findings.power, findings.segmented)]
    of_samples = [_accuracy(findings), _baselines(findings), _quality(findings)]
    return list(filter(None, of_cohort + of_samples if len(findings.samples) > 1 else of_samples))


def _by_call(ranked: pl.DataFrame, in_words: Callable[[words.Row], str]) -> dict[str, str]:
    """List the first rows of either direction."""
    rows = {call: ranked.filter(call=call).head(NAMED).to_dicts() for call in words.PLURALS}
    return {call: listing(map(in_words, found)) for call, found in rows.items() if found}


def _one_sample(findings: Findings) -> list[str]:
    (name,), alone = findings.samples, "One sample can share nothing, so this is its own profile."
    if findings.burden["fraction_altered"][0] is None:
        return [alone]
    own, arms = findings.burden.row(0, named=True), findings.arm_states
    state = arms[arms.columns[-1]]
    altered = [
        f"{verb} {listing(arms['arm'].filter(carried), MOST_NAMED)}"
        for verb, carried in (("gained", state > 0), ("lost", state < 0))
        if carried.any()
    ]
    probes, named = findings.cohort.probes, []
    for extreme, kind in ((2, "amplifications"), (-2, "deep losses")):
        runs = findings.states.filter(state=extreme)
        loci = probes[runs["first"], ["chrom", "start"]].with_columns(
            probes["end"][runs["stop"] - 1]
        )
        loci = with_names(loci, findings.cohort.genes, findings.cohort.cytobands)
        if places := dict.fromkeys(map(words.place, loci.to_dicts())):
            named.append(f"Its {kind} lie at {listing(places, MOST_NAMED)}.")
    return [
        f"{name} has {words.extent(own['fraction_altered'])} of its {_genome(findings)} altered, "
        f"with {words.count(own['amplifications'], 'amplification')} and "
        f"{words.count(own['deep_losses'], 'deep loss', 'deep losses')}.",
        f"It has {', and '.join(altered)}." if altered else "No arm is altered over half of it.",
        *named,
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
    rate = words.rate(findings.config["fdr"])
    none = f"No arm is gained or lost more often than the others, at {rate}"
    if (altered := arms.filter(pl.max_horizontal("gain_share", "loss_share") > 0)).is_empty():
        return f"{none}; no sample has an arm altered."
    best = altered.sort("q", nulls_last=True, maintain_order=True).row(0, named=True)
    call = max(words.PLURALS, key=lambda call: best[f"{call}_share"])
    what = f"{call} of {best['arm']} in {words.percent(best[f'{call}_share'])}"
    return f"{none}{words.nearest(what, best['q'])}."


def _peak_name(peak: words.Row) -> str:
    if not peak["target"]:
        return words.place(peak)
    if peak["target_probability"] < LIKELY_TARGET:
        return f"{words.place(peak)} (perhaps {peak['target']})"
    return f"{peak['target']} ({words.place(peak)})"


def peaks_sentence(findings: Findings) -> str:
    """Name the leading peaks, or else the nearest miss."""
    peaks = findings.peaks.filter(UNFLAGGED)
    leaders = [f"{call} of {named}" for call, named in _by_call(peaks, _peak_name).items()]
    if peaks.height == 1:
        return f"One focal peak stands out: {leaders[0]}."
    if peaks.height:
        return f"{peaks.height:,} focal peaks stand out, led by {', and by '.join(leaders)}."
    unflagged = "unflagged " if findings.peaks.height else ""
    none = f"No {unflagged}focal peak stands out at {words.rate(findings.config['fdr'])}"
    if findings.nearest_peak.is_empty():
        return f"{none}, and there was no other candidate."
    best = findings.nearest_peak.row(0, named=True)
    what = f"{best['call']} of {best['target'] or words.place(best)}"
    return f"{none}{words.nearest(what, best['q'])}."


def regions_sentence(findings: Findings) -> str:
    """Say how much of the genome the shared changes cover, or else name the nearest miss."""
    regions = findings.regions.filter(UNFLAGGED)
    least = words.setting_percent(findings.config["min_share"])
    rate = words.rate(findings.config["fdr"])
    rule = f"at least {least} of the {len(findings.samples):,} samples, at {rate}"
    if regions.height:
        counts = {call: regions.filter(call=call).height for call in words.PLURALS}
        found = listing(
            words.count(n, call, words.PLURALS[call]) for call, n in counts.items() if n
        )
        axis = findings.axis
        edges = np.append(0, np.cumsum(axis.right - axis.left))
        first = np.searchsorted(axis.right, axis.at(regions, "start"))
        stop = np.searchsorted(axis.left, axis.at(regions, "end"))
        extent = words.extent(min((edges[stop] - edges[first]).sum() / edges[-1], 1))
        return f"Changes shared by {rule}, cover {extent} of the {_genome(findings)}, in {found}."
    none = f"No {'unflagged ' if findings.regions.height else ''}gain or loss is shared by {rule}"
    calls = findings.calls.with_columns(findings.cohort.probes["chrom", "start"])
    uncalled = calls.filter(~IS_CALLED, pl.col("q").is_not_null())
    if uncalled.is_empty():
        return f"{none}."
    share = pl.max_horizontal("gain_pi", "loss_pi").fill_null(0)
    best = uncalled.bottom_k(1, by=["q", -share, "chrom", "start"]).row(0, named=True)
    call = max(words.PLURALS, key=lambda call: best[f"{call}_pi"] or 0)
    what = f"{call} at {words.place(best)} in {words.percent(best[f'{call}_pi'])}"
    return f"{none}{words.nearest(what, best['q'])}."


def _flagged(findings: Findings) -> str:
    counts = [
        f"{words.count(number, noun)} flagged “{flag}”"
        for noun, table in (("peak", findings.peaks), ("region", findings.regions))
        for flag, number in table["flag"].drop_nulls().value_counts().sort("flag").rows()
    ]
    return (
        f"Left out of the summary, as likely inherited or technical: {listing(counts, most=None)}."
        if counts
        else ""
    )


def _burden(findings: Findings) -> str:
    if (altered := findings.burden["fraction_altered"].drop_nulls()).is_empty():
        return ""
    low, median, high = map(words.extent, np.quantile(altered, [0.25, 0.5, 0.75]))
    genome = _genome(findings)
    return f"The median sample has {median} of its {genome} altered (quartiles {low} and {high})."


def _genome(findings: Findings) -> str:
    """Name the whole of which a share is altered: a design may cover only some chromosomes."""
    measured = findings.axis.chromosomes.height
    return "genome" if measured >= AUTOSOMES else words.count(measured, "measured chromosome")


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
        f"Two baselines are plausible in {words.count(names.len(), 'sample')}: "
        f"{listing(names, MOST_NAMED)}. qc.tsv gives both, and the sheet's offset settles "
        "which is neutral."
    )


def _quality(findings: Findings) -> str:
    flagged = findings.cohort.qc.filter("used", pl.col("flag").is_not_null())
    names = flagged["sample"].to_list()
    if not names:
        samples = findings.cohort.samples
        nearest = _noisiest(samples) or _least_typical(samples)
        return f"No array was flagged by the quality checks{nearest}."
    names[0] += f" ({flagged['flag'][0]})"  # every reason would be too long
    return (
        f"The quality checks flagged {words.count(len(names), 'array')}, which "
        f"{'was' if len(names) == 1 else 'were'} kept: {listing(names, most=NAMED)}."
    )


def _noisiest(samples: pl.DataFrame) -> str:
    arrays = samples.filter(~pl.col("segmented"), pl.col("noise") > 0)
    if arrays.height < 2:
        return ""
    ratios = arrays.select("sample", pl.col("noise") / pl.median("noise").over("source"))
    name, ratio = ratios.top_k(1, by=["noise", "sample"]).row(0)
    return (
        f"; the noisiest, {name}, has {ratio:.1f} times the median noise (limit {NOISE_FACTOR:g})"
    )


def _least_typical(samples: pl.DataFrame) -> str:
    """Segments have no noise to judge, but their sign can still be reversed."""
    known = samples.drop_nulls("cohort_r")
    if known.is_empty():
        return ""
    name, r = known.bottom_k(1, by=["cohort_r", "sample"])["sample", "cohort_r"].row(0)
    return (
        f"; the least typical, {name}, has r = {r:.2f} with the cohort (a reversed sign is "
        f"suspected below {-CLEAR_R:g})"
    )


def changes_sentence(changes: pl.DataFrame) -> str:
    """Count what moved since the previous results."""
    if changes.is_empty():
        return ""
    counted = changes.group_by("kind", "change", maintain_order=True).len()
    moves = [f"{words.count(number, kind)} {change}" for kind, change, number in counted.rows()]
    return f"Since the previous results: {listing(moves, most=None)}."
