import numpy as np
import polars as pl
import pytest
from scipy.ndimage import gaussian_filter1d

from linmed.core.genome import CHROM
from linmed.core.intervals import along_genome
from linmed.prepare.builds import Annotation
from linmed.prepare.cohort import prepare_cohort
from linmed.read.sheet import SheetRow
from prepare.made_up import arrays, layout, named

PROBES = layout(200_000, **{f"chr{number}": 400 for number in range(1, 11)})
GAINED, AMPLIFIED = slice(400, 600), slice(2100, 2106)


@pytest.fixture(scope="module")
def genome():
    """Return genes, and the richness in GC that they were drawn from."""
    rng = np.random.default_rng(1)
    richness = gaussian_filter1d(rng.normal(size=PROBES.height), 4)
    richness /= richness.std()
    rows = np.repeat(np.arange(PROBES.height), rng.poisson(4 * np.exp(0.8 * richness)))
    genes = PROBES[rows].select(pl.col("chrom").cast(CHROM), "start", "end", gene="probe")
    return Annotation(genes=genes, genome="hg19", genes_build="hg19"), richness


def tumours(count=12):
    copies = np.zeros((count, PROBES.height))
    copies[::2, GAINED], copies[::3, AMPLIFIED] = 0.4, 1.5
    return copies, copies + np.random.default_rng(2).normal(0, 0.1, copies.shape)


@pytest.mark.parametrize("amplitudes", [[0.1] * 12, np.linspace(-0.12, 0.12, 12)])
def test_waves_go_and_changes_stay(genome, amplitudes):
    annotation, richness = genome
    copies, log2 = tumours()
    given = arrays(PROBES, **named(log2 + np.outer(amplitudes, richness)))
    cohort = prepare_cohort(given, (), annotation)
    assert cohort.samples["wave_removed"].to_list() == pytest.approx(np.abs(amplitudes), abs=0.02)
    left = (cohort.log2 - log2).std(axis=1)
    assert (left < 0.45 * np.abs(amplitudes) + 0.01).all()
    for change in (GAINED, AMPLIFIED):
        assert cohort.log2[:, change].mean(axis=1) == pytest.approx(
            copies[:, change.start], abs=0.15
        )


def test_a_wave_many_megabases_long_goes_too(genome):
    annotation = genome[0]
    starts = np.sort(along_genome(annotation.genes, "start"))
    places = along_genome(PROBES, "start")
    counts = starts.searchsorted(places + 5_000_000) - starts.searchsorted(places - 5_000_000)
    log2 = tumours()[1]
    given = arrays(PROBES, **named(log2 + 0.1 * counts / counts.std()))
    assert (prepare_cohort(given, (), annotation).log2 - log2).std(axis=1).max() < 0.035


def test_a_wave_goes_up_to_the_ends_of_the_chromosomes(genome):
    annotation, log2 = genome[0], tumours()[1]
    rows = along_genome(PROBES, "start").searchsorted(along_genome(annotation.genes, "start"))
    density = gaussian_filter1d(np.bincount(rows, minlength=4000).reshape(10, -1) * 1.0, 5).ravel()
    given = arrays(PROBES, **named(log2 + 0.15 * density / density.std()))
    left = (prepare_cohort(given, (), annotation).log2 - log2).mean(axis=0).reshape(10, -1)
    assert np.abs(left[:, [0, -1]] - left.mean()).mean() < 0.04


def test_arrays_without_a_wave_stay_as_they_are(genome):
    given = arrays(PROBES, **named(tumours()[1]))
    assert np.array_equal(prepare_cohort(given, (), genome[0]).log2, prepare_cohort(given).log2)


def test_normals_are_set_apart_and_teach_waves_and_probe_biases(genome):
    rng = np.random.default_rng(3)
    copies, log2 = tumours()
    artefacts = 0.1 * genome[1] + rng.normal(0, 0.1, PROBES.height)
    normals = {f"n{row}": artefacts + rng.normal(0, 0.1, PROBES.height) for row in range(10)}
    normals["n3"][3000:3008] -= 1  # an inherited deletion
    given = arrays(PROBES, **named(log2 + artefacts), **normals)
    cohort = prepare_cohort(given, [SheetRow(name, normal=True) for name in normals])
    assert cohort.samples["sample"].to_list() == list(named(log2))
    assert cohort.qc.filter(~pl.col("used"))["flag"].str.starts_with("normal").sum() == 10
    assert (cohort.log2 - copies).mean(axis=0).std() < 0.05  # from 0.14
    assert cohort.normals.filter(pl.col("mean") < -0.6)["sample", "first", "stop"].rows() == [
        (3, 3000, 3008)
    ]
