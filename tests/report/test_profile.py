from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from linmed import InputError, cohort_from_matrix
from linmed.core.genome import CHROM
from linmed.estimate.carriers import sample_states
from linmed.report.axis import genome_axis
from linmed.report.figures.locus import find_locus
from linmed.report.figures.profile import plot_sample, profile_figure
from linmed.report.figures.strip import PIXELS, Strip
from linmed.report.similarity import similarity_order
from linmed.report.style import journal_style

MB = 1_000_000


def table(columns, *rows):
    return pl.DataFrame(rows, columns.split(), orient="row").cast({"chrom": CHROM})


@pytest.fixture(scope="module")
def cohort():
    """Three chromosomes of 100 Mb. Odd samples gain 2q, and the second has an amplicon on it."""
    start = np.tile(np.arange(1, 1001) * 100_000, 3)
    chrom = pl.Series(np.repeat(["chr1", "chr2", "chr3"], 1000), dtype=CHROM)
    probes = pl.DataFrame({"probe": chrom.cast(pl.String) + pl.Series(start).cast(pl.String)})
    probes = probes.with_columns(chrom=chrom, start=start, end=start)
    log2 = np.random.default_rng(0).normal(0, 0.08, (6, 3000))
    log2[1::2, 1400:2000] += 0.58
    log2[1, 1690:1710] += 2
    return replace(
        cohort_from_matrix(probes, log2, [f"S{row}" for row in range(6)]),
        sizes=table("chrom length centromere", *((c, 100 * MB, 40 * MB) for c in chrom.unique())),
        genes=table("gene chrom start end", ("Onc1", "chr2", 70 * MB, 70 * MB + 9)),
        cytobands=table(
            "chrom start end band stain",
            ("chr2", 40 * MB + 1, 50 * MB, "q11.1", "acen"),
            ("chr2", 50 * MB + 1, 60 * MB, "q11.2", "gneg"),
            ("chr2", 60 * MB + 1, 100 * MB, "q12", "gpos50"),
        ),
    )


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("chr2", 1, 100 * MB),
        ("2P", 1, 40 * MB),
        ("2q11", 40 * MB + 1, 60 * MB),
        ("2q11.2-q12", 50 * MB + 1, 100 * MB),
        (" onc1", 68.5 * MB, 71.5 * MB + 9),
        ("chr2:35,000,000-36,000,000", 35 * MB, 36 * MB),
        ("chr2 35000000 36000000", 35 * MB, 36 * MB),
        ("2:35.5-136 Mb", 35.5 * MB, 100 * MB),
        ("2:500kb-2Mb", 0.5 * MB, 2 * MB),
    ],
)
def test_a_locus_is_found_as_people_type_it(cohort, text, start, end):
    assert find_locus(cohort, text)[:3] == ("chr2", start, end)


@pytest.mark.parametrize(
    ("sample", "locus", "file", "message"),
    [
        ("S1", "2:35-36", "a.png", "no clear unit"),
        ("S1", "2:9-8Mb", "a.png", "is empty"),
        ("S1", "NOSUCH", "a.png", "no gene of this run"),
        ("S1", "2q99", "a.png", "no band"),
        ("S1", "chr9", "a.png", "without probes"),
        ("s1", None, "a.png", "such as 'S1'"),
        ("S1", None, "a.doc", "no known format"),
    ],
)
def test_what_cannot_be_drawn_is_refused(cohort, tmp_path, sample, locus, file, message):
    with pytest.raises(InputError, match=message):
        plot_sample(cohort, sample_states(cohort), sample, tmp_path / file, locus)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("suffix", "mark"), [("pdf", b"%PDF"), ("svg", b"<svg"), ("PNG", b"PNG")])
def test_each_format_is_written_the_same_twice(cohort, tmp_path, suffix, mark):
    files = [tmp_path / "new" / f"{name}.{suffix}" for name in "ab"]
    for file in files:
        plot_sample(cohort, sample_states(cohort), "S1", file, "2q")
    assert mark in files[0].read_bytes()[:300]
    assert files[0].read_bytes() == files[1].read_bytes()


def test_a_locus_shows_the_samples_own_probes_segments_and_gene(cohort):
    strip = Strip.whole(genome_axis(cohort.probes, cohort.sizes, False), cohort.cytobands)
    with journal_style():
        figure = profile_figure(cohort, sample_states(cohort), strip, 1, find_locus(cohort, "Onc1"))
    ratios, _, genes, _ = figure.axes
    dots = next(line for line in ratios.lines if line.get_marker() == "o")
    assert dots.get_ydata() == pytest.approx(cohort.log2[1, 1684:1715], abs=1e-6)
    (left, height), (right, _) = ratios.collections[0].get_segments()[1]
    assert (left / PIXELS, right / PIXELS, height) == pytest.approx((0.18, 0.85, 2.58), abs=0.06)
    assert [text.get_text() for text in genes.texts] == ["Onc1"]


def test_a_segment_of_one_base_is_wide_enough_to_be_drawn(cohort):
    segments = cohort.segments.with_columns(stop=pl.col("first") + 1)
    strip = Strip.whole(genome_axis(cohort.probes, cohort.sizes, True), cohort.cytobands)
    with journal_style():
        figure = profile_figure(replace(cohort, segments=segments), sample_states(cohort), strip, 1)
    lines = np.array(figure.axes[0].collections[0].get_segments())
    assert np.ptp(lines[:, :, 0], axis=1) == pytest.approx(1)


@pytest.mark.parametrize("copies", [1, 400])
def test_similar_samples_are_neighbours_in_cohorts_of_any_size(cohort, copies):
    states = sample_states(cohort)
    states = pl.concat(states.with_columns(pl.col("sample") + 6 * n) for n in range(copies))
    order = similarity_order(states, genome_axis(cohort.probes, cohort.sizes, False), 6 * copies)
    assert sorted(order) == list(range(6 * copies))
    assert np.count_nonzero(np.diff(np.array(order) % 2)) == 1
