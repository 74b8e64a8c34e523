import numpy as np
import polars as pl
import pytest

from benchmarks import cohorts
from linmed.core.errors import InputError
from reading import read, rows, save, table, tabs

PROBES = 3000


def write(folder, values, name="p{}"):
    place = np.arange(len(values))
    loci = {
        "probe": map(name.format, place),
        "chrom": 1 + place // 300,
        "start": 1000 * (place + 1),
    }
    samples = {f"s{n}": column for n, column in enumerate(values.T)}
    pl.DataFrame(loci | samples).write_csv(folder / "m.csv")
    return folder / "m.csv"


def tumours(samples=6):
    rng = np.random.default_rng(3)
    levels = rng.choice([0, 0, 0, 0.45, -0.7], (PROBES // 100, samples)).repeat(100, axis=0)
    return levels + rng.normal(0, 0.15, levels.shape)


@pytest.mark.parametrize(
    ("scale", "change"),
    [
        ("ratio", np.exp2),
        ("copies", lambda log2: 2 * np.exp2(log2)),
        ("log10", lambda log2: log2 * np.log10(2)),
    ],
)
def test_other_scales_are_caught_and_then_converted(tmp_path, scale, change):
    path = write(tmp_path, change(tumours()))
    with pytest.raises(InputError, match=f"--scale {scale} or --scale log2"):
        read(path)
    assert np.allclose(read(path, scale=scale)[0].log2.collect(), tumours(), atol=1e-6)
    assert np.allclose(read(path, scale="log2")[0].log2.collect(), change(tumours()), atol=1e-6)


@pytest.mark.parametrize(
    ("draw", "name", "message"),
    [
        (lambda rng, shape: rng.beta(0.5, 0.5, shape), "p{}", "methylation"),
        (lambda rng, shape: rng.integers(-2, 3, shape), "p{}", "like calls"),
        (lambda rng, shape: rng.normal(8, 2, shape), "p{}", "expression"),
        (lambda rng, shape: rng.poisson(rng.lognormal(3, 2, shape)), "p{}", "expression"),
        (lambda rng, shape: rng.normal(0, 2.5, shape), "p{}", "expression or methylation"),
        (lambda rng, shape: rng.normal(0, 0.4, shape), "A_23_P{}", "measure expression"),
        (lambda rng, shape: rng.normal(0, 0.4, shape), "cg{:08}", "measure methylation"),
    ],
)
def test_other_assays_are_refused(tmp_path, draw, name, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path, draw(np.random.default_rng(1), (PROBES, 3)), name))


def log2_cohorts():
    rng = np.random.default_rng(2)
    gain = np.where(np.arange(PROBES) < 300, 0.58, 0)[:, None]
    yield "uncentred", tumours() + np.linspace(-1, 2, 6)
    yield "all shifted", tumours() + 0.6
    yield "one shifted sample", rng.normal(0.5, 0.05, (PROBES, 1))
    yield "impure", tumours() / 3 + rng.normal(0, 0.15, (PROBES, 6))
    yield "quiet with a rare gain", rng.normal(0, 0.02, (PROBES, 6)) + gain * (np.arange(6) == 0)
    yield "quiet and normal", rng.normal(0, 0.02, (PROBES, 6))
    yield "without noise", gain.repeat(3, axis=1)
    yield "constant", np.ones((30, 3))
    yield "missing", np.full((30, 2), np.nan)
    yield "null", cohorts.tumour(rng, 12, PROBES, [])[0]
    for a, pi in [(0.05, 0.2), (0.1, 1), (0.95, 0.6)]:
        yield f"paper {a} {pi}", cohorts.paper(rng, 12, PROBES, a, pi)[0]


@pytest.mark.parametrize(
    ("kind", "log2"), list(log2_cohorts()), ids=lambda x: x if type(x) is str else ""
)
def test_odd_log2_ratios_pass(tmp_path, kind, log2):
    (profiles,) = read(write(tmp_path, log2))
    assert np.allclose(profiles.log2.collect(), log2, atol=1e-6, equal_nan=True), kind


def test_no_copies_are_a_deep_loss_and_not_missing(tmp_path):
    path = save(
        tmp_path, tabs("SNP|Chromosome|PhysicalPosition|a|b|c", "s|1|5|0|2|NaN", "t|1|9|4|2|1")
    )
    assert [row[4:] for row in rows(path)] == [(-8, 0, None), (1, 0, -1)]


def test_log_ratios_are_not_taken_for_linear_ones(tmp_path):
    with pytest.raises(InputError, match="negative"):
        read(write(tmp_path, tumours()), scale="ratio")


def test_a_heading_can_state_log10(tmp_path):
    assert rows(save(tmp_path, tabs("chrom|start|log10 ratio", "1|5|0.30103")))[0][-1] == 1


@pytest.mark.parametrize(
    "cohort", ["nakao2004_colorectal", "neve2006_breast_lines", "snijders2001_coriell"]
)
def test_real_arrays_pass_one_by_one_and_are_caught_as_log10(data, tmp_path, cohort):
    (profiles,) = read(data / cohort / "log2ratio.tsv.gz")
    frame = table(profiles)
    for sample in profiles.samples:
        frame.select(*profiles.loci.columns, sample).write_csv(tmp_path / "one.csv")
        assert read(tmp_path / "one.csv")[0].samples == [sample]
    frame.with_columns(pl.col(pl.Float32) * np.log10(2)).write_csv(tmp_path / "log10.csv")
    with pytest.raises(InputError, match="--scale log10"):
        read(tmp_path / "log10.csv")
