import numpy as np
import polars as pl
import pytest
from scipy.stats import mannwhitneyu

from linmed.core.genome import CHROM
from linmed.evaluate.known_regions import label_probes, probe_analysis
from linmed.pipeline.job import Job
from linmed.roc.tables import roc_tables
from linmed.steps import score


def probes(chromosomes, each):
    chrom, rank = np.divmod(np.arange(chromosomes * each), each)
    names = pl.Series([f"chr{number + 1}" for number in chrom], dtype=CHROM)
    return pl.DataFrame({"chrom": names, "start": (rank + 1) * 100, "end": (rank + 1) * 100 + 9})


def run_step(folder, table, median, labels):
    """Score a median, and an adaptive score that is its logarithm."""
    table = table.with_columns(median=pl.Series(median).fill_nan(None), pi=0.5)
    ratio = pl.col("median")
    Job(folder).save("linear_median", table.with_columns((2 * ratio).round().alias("cn_1.0")))
    call = pl.when(ratio > 1.1).then(pl.lit("gain")).otherwise(pl.lit("neutral"))
    Job(folder).save(
        "calls", table.with_columns(call=call, gain_score=ratio.log(), loss_score=-ratio.log())
    )
    (folder / "labels.bed").write_text("".join("\t".join(map(str, row)) + "\n" for row in labels))
    settings = {"labels": str(folder / "labels.bed"), "pi": [1.0], "seed": 1}
    score.run(Job(folder, settings))
    tables = {path.stem: pl.read_ipc(path) for path in (folder / "roc").iterdir()}
    for name, found in tables.items():
        gaps = found.filter(pl.any_horizontal(pl.exclude("note").is_null()))
        assert gaps["note"].null_count() == 0, f"a number in {name} is missing without a reason"
    return tables


def test_neutral_rows_leave_other_probes_unscored():
    rows = [("chr1", 109, 200, "gain"), ("chr1", 310, 400, "loss"), ("chr1", 200, 300, "neutral")]
    schema = {"chrom": CHROM, "start": pl.Int64, "end": pl.Int64, "label": pl.String}
    labels = pl.DataFrame(rows, schema, orient="row")

    def found(labels):
        truth = label_probes(probes(1, 5), labels)
        return {name: np.flatnonzero(mask).tolist() for name, mask in truth.items()}

    assert found(labels) == {"gain": [0, 1], "loss": [3], "neutral": [2]}
    assert found(labels[:2]) == {"gain": [0, 1], "loss": [3], "neutral": [2, 4]}


def test_gains_and_losses_are_each_set_against_neutral_probes(tmp_path):
    state = np.tile(np.repeat([1, -1, 0], [10, 10, 30]), 8)
    median = np.random.default_rng(1).normal(1 + 0.2 * state, 0.15)
    median[-1] = np.nan
    labels = [(f"chr{n}", 0, 1050, "gain") for n in range(1, 9)]
    labels += [(f"chr{n}", 1050, 2050, "loss") for n in range(1, 9)]
    tables = run_step(tmp_path, probes(8, 50), median, labels)

    neutral = median[state == 0][:-1]
    for direction, sign in ("gain", 1), ("loss", -1):
        rows = tables["summary"].filter(direction=direction, model="empirical")
        auc = mannwhitneyu(sign * median[state == sign], sign * neutral).statistic / (80 * 239)
        assert rows["auc"].to_list() == pytest.approx([auc, auc])
        assert rows.row(0, named=True)["threshold"] == pytest.approx(1 + 0.1 * sign, abs=0.07)
    assert tables["summary"].filter("lead", score="median")["model"].to_list() == ["esbn"] * 2
    assert tables["comparison"]["difference", "p"].rows() == [(0, 1)] * 2

    hits, alarms = np.sum(median[state == 1] >= 1.25), np.sum(neutral >= 1.25)
    gains = tables["operating_points"].filter(direction="gain")
    assert gains["score", "pi"].rows() == [("median", 1), ("adaptive", 1), ("adaptive", None)]
    assert gains.row(0)[3:6] == pytest.approx((hits / 80, alarms / 239, hits / (hits + alarms)))
    assert gains["tpf"][1:].to_list() == pytest.approx([0, np.mean(median[state == 1] > 1.1)])


@pytest.mark.parametrize(
    ("median", "region", "auc", "reason"),
    [
        (np.ones(30), (0, 1050), 0.5, "have the same score"),
        (np.linspace(2, 1, 30), (0, 1050), 1, "do not overlap"),
        (np.linspace(2, 1, 30), (150, 250), 28 / 29, "One case alone"),
        (np.ones(30), (0, 9000), None, "No measured probe is labelled neutral"),
        (np.full(30, np.nan), (0, 1050), None, "No measured probe is labelled gain"),
    ],
)
def test_odd_cohorts_get_an_answer_or_a_reason(tmp_path, median, region, auc, reason):
    summary = run_step(tmp_path, probes(1, 30), median, [("chr1", *region, "gain")])["summary"]
    gain, loss = summary.filter("lead", score="median").to_dicts()
    assert (gain["model"], gain["auc"]) == ("empirical", pytest.approx(auc))
    assert reason in gain["note"]
    assert loss["note"] == "No measured probe is labelled loss."


def test_intervals_hold_when_whole_regions_shift_together():
    rng, chromosomes = np.random.default_rng(2), np.repeat(np.arange(12), 40)
    gained = np.tile(np.arange(40) < 10, 12)
    truth, held = {"gain": gained, "neutral": ~gained}, []
    for _ in range(150):
        values = rng.normal(gained * rng.normal(1.5, 1, 12)[chromosomes])
        roc = probe_analysis("median", "gain", values, chromosomes, truth).curves["empirical"]
        held.append(roc.auc_interval.low <= 0.8068 <= roc.auc_interval.high)  # Φ(1.5 / √3)
    assert np.mean(held) == pytest.approx(0.95, abs=0.04)


@pytest.mark.parametrize("seed", range(3))
def test_limits_never_fall_and_do_not_depend_on_how_they_are_asked_for(seed):
    rng, chromosomes = np.random.default_rng(seed), np.repeat(np.arange(8), 60)
    lost = np.tile(np.arange(60) < 20, 8) & (chromosomes < 3)
    values = rng.normal(lost * np.array([6, 6, 2])[chromosomes % 3])
    analysis = probe_analysis(
        "median", "loss", values, chromosomes, {"loss": lost, "neutral": ~lost}
    )
    for (model,), curve in roc_tables([analysis], [])["curves"].group_by("model"):
        assert curve["tpf_low"].is_sorted() and curve["tpf_high"].is_sorted()
        limits = curve.filter(fpf=0.1)["tpf_low", "tpf_high"].row(0)
        assert analysis.curves[model].tpf_interval(0.1) == pytest.approx(limits)
