from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from polars.testing import assert_frame_equal

from benchmarks.peaks import match, own_peaks, tumours
from linmed.annotate.by_sample import gene_states
from linmed.annotate.names import with_names
from linmed.estimate.carriers import sample_states
from linmed.peaks.carriers import peak_states, with_carriers
from linmed.peaks.gene_priors import with_priors
from linmed.peaks.search import focal_peaks
from segment_cohorts import cohort_of, intervals

SIZE, SPACING = 2_000, 50_000


def passengers(seed=1, samples=80):
    rng = np.random.default_rng(seed)
    levels = np.zeros((samples, 5 * SIZE))
    for row in levels:
        for first in rng.integers(levels.shape[1], size=8):
            row[first : first + rng.integers(5, 300)] += rng.choice([-0.5, 0.5])
    return levels


def plant(levels, samples, row, level, reach=60):
    rng = np.random.default_rng(row)
    for sample in samples:
        levels[sample, row - rng.integers(reach) : row + 1 + rng.integers(reach)] += level


def peaks_of(levels, spacing=SPACING, **options):
    return focal_peaks(cohort_of(levels, chromosomes=5, spacing=spacing), **options)


def held(peaks, row, spacing=SPACING):
    """The ranks of the peaks that hold a probe."""
    place = (row % SIZE + 1) * spacing
    holds = (peaks["chrom"] == f"chr{row // SIZE + 1}") & (peaks["start"] <= place)
    return np.flatnonzero(holds & (place <= peaks["end"])).tolist()


def test_a_rare_high_driver_on_a_gained_arm_is_one_peak_without_shoulders():
    levels = passengers()
    levels[:60, :SIZE] += 0.5
    plant(levels, range(10), 700, 2.0)
    peaks = peaks_of(levels)
    assert peaks["call", "germline"].rows() == [("gain", False)]
    assert held(peaks, 700) == [0]


def test_neighbouring_drivers_are_split():
    levels = passengers()
    plant(levels, range(30), 700, -0.8)
    plant(levels, range(20, 45), 780, -0.8)
    peaks = peaks_of(levels)
    assert (peaks.height, held(peaks, 700), held(peaks, 780)) == (2, [0], [1])


def test_fragments_of_the_same_amplicons_are_no_second_peak():
    levels = passengers()
    plant(levels, range(20), 700, 2.0, reach=8)
    plant(levels, range(8), 730, 2.0, reach=8)
    assert peaks_of(levels).height == 1


def test_a_peak_stops_at_the_end_of_its_chromosome():
    levels = passengers()
    plant(levels, range(30), SIZE, 1.0)
    peaks = peaks_of(levels).sort("chrom")
    assert peaks["chrom"].to_list() == ["chr1", "chr2"]
    assert (peaks["end"][0], peaks["start"][1]) == (SIZE * SPACING, 1)


def test_a_peak_reaches_to_the_flanking_probes():
    levels = np.zeros((20, 5 * SIZE))
    levels[:10, 700:703] = 2.5
    peaks = peaks_of(levels, spacing=1_000_000)
    assert peaks["start", "end", "germline"].rows() == [(700_000_001, 703_999_999, False)]


def test_an_arm_change_that_spills_over_the_centromere_is_no_peak():
    levels = passengers()
    for sample in range(50):
        levels[sample, :SIZE] = np.where(np.arange(SIZE) < 800 + sample % 9, 0.6, 0)
    assert peaks_of(levels, centromeres={"chr1": 800 * SPACING}).is_empty()


def test_germline_variants_rank_below_a_weaker_driver_even_inside_it():
    levels = passengers()
    plant(levels, range(20), 700, -0.8, reach=150)
    for first in (720, 5_000):
        levels[20:55, first : first + 2] -= 1.0
        levels[55:75, first : first + 2] += 0.6
    peaks = peaks_of(levels)
    assert peaks["germline"].to_list() == [False] + [True] * 4
    assert peaks["flag"].to_list() == [None] + ["germline"] * 4
    assert held(peaks, 700) == [0]
    assert held(peaks, 5_000)


def test_wider_passengers_in_the_other_direction_make_no_variant_of_an_amplicon():
    levels = passengers()
    levels[:8, 700:706] += 2.0
    for sample in (20, 21):
        levels[sample, 680 + sample : 740] -= 0.5
    peaks = peaks_of(levels)
    assert (held(peaks, 703), peaks["germline"][0]) == ([0], False)


def test_a_peak_of_segments_holds_the_gaps_on_both_sides():
    levels = np.zeros((20, 5 * SIZE))
    levels[:10, 700:720] = 2.5
    levels[:10, [699, 720]] = np.nan
    assert peaks_of(levels)["start", "end"].rows() == [(699 * SPACING + 1, 722 * SPACING - 1)]


def test_a_chromosome_that_breaks_more_often_gives_no_peak_but_keeps_its_driver():
    levels, rng = passengers(samples=400), np.random.default_rng(4)
    for row in levels:
        for first in rng.integers(SIZE - 300, size=2):
            row[first : first + rng.integers(5, 300)] += rng.choice([-0.5, 0.5])
    assert peaks_of(levels).is_empty()
    plant(levels, range(40), 700, 0.5)
    peaks = peaks_of(levels)
    assert (peaks.height, held(peaks, 700)) == (1, [0])


def test_a_chromosome_that_is_gained_in_pieces_more_often_gives_no_peak():
    levels, rng = passengers(samples=1_500), np.random.default_rng(4)
    for row in levels[::2]:
        first = rng.integers(-300, SIZE)
        row[max(first, 0) : np.clip(first + rng.integers(5, 300), 0, SIZE)] += 0.5
    assert peaks_of(levels).is_empty()


def test_excluded_regions_give_no_peak_but_a_small_one_hides_no_driver():
    levels = passengers()
    for row in (700, 1_500):
        plant(levels, range(25), row, 1.0)
    levels[:40, 300:302] = -1
    exclude = intervals(
        ("chr1", 15_000_000, 15_200_000),
        ("chr1", 33_000_000, 35_500_000),
        ("chr1", 35_000_000, 37_000_000),
        ("chr1", 75_040_000, 75_060_000),
    )
    assert peaks_of(levels).height == 3
    peaks = peaks_of(levels, exclude=exclude)
    assert (peaks.height, held(peaks, 1_500)) == (1, [0])


def test_events_that_reach_a_telomere_count_only_where_they_are_unusual():
    levels, rng = passengers(), np.random.default_rng(2)
    for row in levels:
        for first in np.flatnonzero(rng.random(5) < 0.25) * SIZE:
            row[first : first + rng.integers(5, 300)] -= 0.6
    assert peaks_of(levels).is_empty()
    for sample in range(30):
        levels[sample, -rng.integers(5, 300) :] += 0.6
    assert held(peaks_of(levels), 5 * SIZE - 1) == [0]


def with_genes(levels, **rows):
    """Genes on chr1, each from one probe to another."""
    places = [(name, "chr1", (a + 1) * SPACING, (b + 1) * SPACING) for name, (a, b) in rows.items()]
    genes = intervals(*places, names=("gene", "chrom", "start", "end"))
    return replace(cohort_of(levels, chromosomes=5, spacing=SPACING), genes=genes)


def test_deletions_of_different_parts_of_a_gene_add_up():
    levels, rng = passengers(), np.random.default_rng(5)
    for sample in range(24):
        levels[sample, 698 - rng.integers(40) : 701 + rng.integers(3)] = -1
    for sample in range(24, 48):
        levels[sample, 710 - rng.integers(3) : 713 + rng.integers(40)] = -1
    for sample in range(48, 54):
        levels[sample, 697 - rng.integers(9) : 699] = -1
    cohort = with_genes(levels, LEFT=(697, 698), WHOLE=(700, 710), RIGHT=(712, 713))
    peaks = focal_peaks(cohort)
    assert peaks["target"].to_list() == ["WHOLE"]
    assert peaks["focal_carriers"][0] >= 45


@pytest.mark.parametrize("neighbour", ["LINC00001", "MALAT1", "RP11-1A1.1"])
def test_between_genes_that_the_data_cannot_part_the_coding_one_is_the_target(neighbour):
    levels = passengers()
    plant(levels, range(20), 700, 1.5)
    cohort = with_genes(levels, **{neighbour: (700, 700), "ABC1": (700, 700)})
    assert focal_peaks(cohort)["target"].to_list() == ["ABC1"]


def test_a_retrogene_is_no_target_beside_a_gene_with_introns():
    levels = np.zeros((20, 5 * SIZE))
    levels[:10, 690:712] = 1.5
    places = [("COPY1", "chr1", 34_600_000, 34_601_500), ("ABC1", "chr1", 35_000_000, 35_005_000)]
    genes = intervals(*places, names=("gene", "chrom", "start", "end"))
    cohort = replace(cohort_of(levels, chromosomes=5, spacing=SPACING), genes=genes)
    assert focal_peaks(cohort)["target"].to_list() == ["ABC1"]


def test_a_telomere_does_not_draw_the_target_to_itself():
    levels, rng = np.zeros((20, 5 * SIZE)), np.random.default_rng(1)
    for row in levels[:10]:
        row[: 43 + rng.integers(200)] = -1
    cohort = with_genes(levels, FIRST=(0, 1), INNER=(39, 40))
    assert focal_peaks(cohort)["target"].to_list() == ["INNER"]


def test_a_readthrough_is_no_target_beside_its_parts():
    levels = np.zeros((20, 5 * SIZE))
    levels[:10, 690:712] = 1.5
    cohort = with_genes(levels, **{"ABC1": (698, 698), "DEF1": (700, 703), "ABC1-DEF1": (698, 703)})
    assert focal_peaks(cohort)["target"].to_list() == ["DEF1"]


def test_between_genes_that_the_data_cannot_part_the_one_with_free_space_is_the_target():
    levels = np.zeros((20, 5 * SIZE))
    levels[:10, 680:750] = 1.5
    rows = {"ABC1": 679, "ABC2": 707, "ABC3": 708, "ABC4": 709, "ALONE": 722, "ABC5": 755}
    cohort = with_genes(levels, **{name: (row, row) for name, row in rows.items()})
    assert focal_peaks(cohort)["target"].to_list() == ["ALONE"]


def test_a_region_holds_its_target_whole_but_not_what_lies_deep_in_an_outer_gene():
    levels = np.zeros((20, 5 * SIZE))
    levels[:10, 699:706] = -1
    cohort = with_genes(levels, ABC0=(600, 601), ABC1=(690, 701), ABC2=(704, 720), MIR1=(711, 711))
    peaks = with_names(focal_peaks(cohort), cohort.genes, cohort.cytobands)
    assert peaks["start", "target", "genes"].rows() == [(691 * SPACING, "ABC1", "ABC1,ABC2")]


def test_a_strong_amplicon_does_not_hide_a_weak_one_elsewhere():
    levels = passengers()
    plant(levels, range(70, 76), 5_000, 1.5, reach=20)
    alone = peaks_of(levels)["q"][0]
    plant(levels, range(60), 700, 4.0, reach=20)
    peaks = peaks_of(levels)
    assert held(peaks, 5_000) == [1]
    assert peaks["q"][1] < 2 * alone


def test_of_genes_that_all_amplicons_hold_the_one_at_which_they_stop_is_the_target():
    levels, rng = np.zeros((20, 5 * SIZE)), np.random.default_rng(1)
    for row in levels[:10]:
        row[700 - rng.integers(300) : 761 + rng.integers(3)] = 1.5
    cohort = cohort_of(levels, chromosomes=5, spacing=5_000)
    places = [("ABC1", "chr1", 3_600_000, 3_650_000), ("ABC2", "chr1", 3_760_000, 3_800_000)]
    genes = intervals(*places, names=("gene", "chrom", "start", "end"))
    assert focal_peaks(replace(cohort, genes=genes))["target"].to_list() == ["ABC2"]


def test_an_excluded_gene_is_no_target():
    levels = passengers()
    plant(levels, range(20), 700, 1.5)
    cohort = with_genes(levels, ABC1=(700, 700), ABC2=(702, 702))
    exclude = intervals(("chr1", 701 * SPACING - 9, 701 * SPACING + 9))
    assert focal_peaks(cohort, exclude=exclude)["target"].to_list() == ["ABC2"]


def test_a_peak_far_from_any_gene_stays_where_it_is_and_has_no_target():
    levels = passengers()
    plant(levels, range(20), 700, 1.5)
    peaks = focal_peaks(with_genes(levels, FAR=(900, 901)))
    assert (peaks["target"].to_list(), held(peaks, 700)) == ([None], [0])


def test_carriers_of_the_whole_arm_are_not_focal_and_states_are_the_targets():
    levels = np.zeros((40, 5 * SIZE))
    plant(levels, range(10), 700, 1.5)
    levels[10:15, :SIZE] = 0.5
    levels[15, :SIZE] = -0.5
    levels[16, :SIZE] = np.nan
    cohort = with_genes(levels, ABC1=(700, 700))
    peaks = focal_peaks(cohort)
    table = peak_states(cohort, peaks.drop("first", "stop").to_pandas())
    assert table.row(0)[3:] == ("gain", "ABC1", *[2] * 10, *[1] * 5, -1, None, *[0] * 23)
    assert table[:, 5:].equals(gene_states(cohort, sample_states(cohort))[:, 5:])
    peak = with_carriers(peaks, cohort, sample_states(cohort)).row(0, named=True)
    assert (peak["focal_carriers"], peak["carriers"]) == (10, 15)
    assert peak["samples"] == ",".join(cohort.samples["sample"][:15])


@pytest.mark.parametrize(("place", "as_gene"), [(702.3, True), (702.8, False)])
def test_a_target_between_probes_has_its_genes_states_unless_they_miss_the_peak(place, as_gene):
    levels = np.zeros((20, 5 * SIZE))
    levels[:10, 700:703] = levels[10, 699:701] = 1.5
    position = int((place + 1) * SPACING)
    genes = intervals(("ABC1", "chr1", position, position), names=("gene", "chrom", "start", "end"))
    cohort = replace(cohort_of(levels, chromosomes=5, spacing=SPACING), genes=genes)
    table = peak_states(cohort, focal_peaks(cohort))
    assert table.row(0)[4:] == ("ABC1", *[2] * 10, 0 if as_gene else 2, *[0] * 9)


def test_a_peak_on_one_probe_is_flagged_and_comes_last():
    levels = passengers()
    plant(levels, range(12), 700, 1.0, reach=10)
    levels[:30, 5_000] = -3
    assert peaks_of(levels, spacing=500_000)["flag"].to_list() == [None, "single probe"]


def test_a_peak_that_stands_without_its_single_probes_has_no_flag():
    levels = passengers()
    plant(levels, range(20), 700, 1.0, reach=10)
    levels[20:45, 700] = 2
    assert peaks_of(levels, spacing=500_000)["flag"].to_list() == [None]


def test_a_peak_of_one_source_is_flagged():
    levels = passengers()
    plant(levels, range(0, 80, 3), 700, 1.0)
    plant(levels, range(30), 5_000, 1.0)
    cohort = cohort_of(levels, chromosomes=5, spacing=SPACING)
    samples = cohort.samples.with_columns(source=np.repeat(["a", "b"], 40))
    peaks = focal_peaks(replace(cohort, samples=samples))
    assert peaks["chrom", "flag"].rows() == [("chr1", None), ("chr3", "single source")]


def test_peaks_do_not_depend_on_the_scale_of_the_log_ratios():
    levels = passengers()
    plant(levels, range(20), 700, 1.5)
    cohort = cohort_of(levels, chromosomes=5, spacing=SPACING)
    faint = replace(
        cohort,
        samples=cohort.samples.with_columns(step=(1 + pl.col("step")) ** 0.25 - 1),
        segments=cohort.segments.with_columns(pl.col("mean") / 4),
    )
    assert_frame_equal(focal_peaks(faint), focal_peaks(cohort))


def test_a_stricter_rate_only_drops_rows():
    levels = passengers()
    plant(levels, range(20), 700, 1.5)
    plant(levels, range(5), 5_000, 1.0)
    candidates = peaks_of(levels, fdr=1)
    assert candidates.height > 1
    assert peaks_of(levels).equals(candidates.filter(pl.col("q") <= 0.05))


def test_passengers_alone_seldom_give_a_peak():
    assert sum(peaks_of(passengers(seed)).is_empty() for seed in range(20)) >= 18


def test_regions_hold_the_drivers_of_noisy_arrays():
    cohorts = [tumours(100, 10_000, 12, seed) for seed in (101, 102, 103)]
    found = pl.concat(match(own_peaks(cohort), cohort.drivers) for cohort in cohorts)
    assert found.height >= 24
    assert (found["distance"] == 0).mean() >= 0.9


@given(
    arrays(
        float,
        st.tuples(st.integers(1, 8), st.sampled_from([2, 4, 30])),
        elements=st.sampled_from([0, 0.5, 3, -2, np.nan]),
    )
)
def test_any_small_cohort_gives_well_formed_tables(levels):
    cohort = cohort_of(levels, chromosomes=2)
    peaks = focal_peaks(cohort, fdr=1)
    ordered = np.diff(peaks["start", "summit_start", "summit_end", "end"].to_numpy()) >= 0
    assert ordered.all()
    assert peaks.equals(
        peaks.sort("germline", pl.col("flag").is_not_null(), "q", maintain_order=True)
    )
    peaks = with_carriers(peaks, cohort, sample_states(cohort))
    assert (peaks["carriers"] >= peaks["focal_carriers"]).all()


def test_a_gene_that_does_not_code_is_no_target_inside_one_that_does():
    places = [(100, 900, "EGFR"), (500, 600, "EGFR-AS1"), (800, 950, "MIR21"), (700, 750, "EVI2A")]
    rows = [("chr7", 1000 * start, 1000 * end, gene) for start, end, gene in places]
    genes = intervals(*rows, names=("chrom", "start", "end", "gene"))
    assert with_priors(genes)["gene"].to_list() == ["EGFR", "EVI2A", "MIR21"]
