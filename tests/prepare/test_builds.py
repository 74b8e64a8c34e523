from functools import cache

import numpy as np
import polars as pl
import pytest

from linmed.core.errors import InputError
from linmed.core.genome import NO_CYTOBANDS, NO_GENES, builds
from linmed.prepare.builds import (
    Annotation,
    chromosome_table,
    require_one_build,
    settle_build,
    source_builds,
)
from linmed.prepare.grid import join_designs
from linmed.read.annotation.cytobands import read_cytobands
from linmed.read.annotation.genes import read_genes
from prepare.made_up import arrays, layout, real, segmented
from segment_cohorts import intervals

BUILDS = ["hg16", "hg17", "hg18", "hg19", "hg38"]
SIMULATED = layout(1_000_000, **{f"chr{number}": 100 for number in range(1, 11)})


def near_ends(build, gap=50_000):
    return builds().filter(build=build).select("chrom", end=pl.col("length") - gap)


def settled(probes, genes, cytobands, genome=None, probes_state=None, genes_state=None):
    return settle_build(probes, Annotation(genes, cytobands, genome, genes_state), probes_state)


@cache
def annotation(data, build):
    folder = data / "annotation" / build
    return read_genes(folder / "genes.bed.gz"), read_cytobands(folder / "cytoBand.txt.gz")


@pytest.mark.parametrize(
    ("cohort", "own"), [("neve", "hg16"), ("nakao", "hg16"), ("hicks", "hg17"), ("tcga", "hg18")]
)
def test_real_probes_take_only_their_own_builds_annotation(data, cohort, own):
    probes = join_designs(real(data, cohort)).probes
    for build in BUILDS:
        genes, cytobands = annotation(data, build)
        for given in ((genes, NO_CYTOBANDS), (NO_GENES, cytobands), (genes, cytobands)):
            if build == own:
                assert settled(probes, *given) == own
            else:
                with pytest.raises(InputError, match=f"probes are on {own} .* on {build} "):
                    settled(probes, *given)


def test_probes_older_than_every_build_take_no_genes_but_look_human(data):
    probes = join_designs(real(data, "snijders")).probes
    with pytest.raises(InputError, match=r"no build from hg16 to hg38.*genes are on hg18"):
        settled(probes, annotation(data, "hg18")[0], NO_CYTOBANDS)
    assert settled(probes, NO_GENES, NO_CYTOBANDS) is None
    assert not chromosome_table(probes, NO_CYTOBANDS, None)["centromere"].has_nulls()


@pytest.mark.parametrize("build", BUILDS)
def test_weak_evidence_never_stops_a_run(build):
    assert settled(SIMULATED, near_ends(build), NO_CYTOBANDS) == build
    rng = np.random.default_rng(1)
    for mean_gap in [10**4, 10**5, 10**6, 10**7] * 5:
        sparse = near_ends(build, pl.Series(rng.exponential(mean_gap, 24).astype(int)))
        sparse = sparse.sample(rng.integers(1, 25), seed=1)
        assert settled(sparse, NO_GENES, NO_CYTOBANDS, genome=build) == build


def test_a_stated_build_must_agree_with_the_genome_setting_and_the_genes():
    with pytest.raises(InputError, match=r"hg18 \(as their file states\).*hg19 \(--genome\)"):
        settled(SIMULATED, NO_GENES, NO_CYTOBANDS, probes_state="hg18", genome="hg19")
    with pytest.raises(InputError, match=r"hg19 \(--genome\), but the genes are on hg38"):
        settled(SIMULATED, near_ends("hg38"), NO_CYTOBANDS, genome="hg19")
    with pytest.raises(InputError, match=r"probes are on hg19 .* genes are on hg38"):
        settled(near_ends("hg19"), SIMULATED, NO_CYTOBANDS, genes_state="hg38")


def test_files_that_state_different_builds_do_not_join():
    given = arrays(layout(chr1=1), "a", "hg18", p=[0]) + arrays(layout(chr1=1), "b", "hg19", q=[0])
    with pytest.raises(InputError, match=r"a is on hg18, b is on hg19.*--lift-to"):
        require_one_build(given)


def test_unrelated_designs_and_segments_on_different_builds_do_not_join(data):
    require_one_build(both := real(data, "neve") + real(data, "nakao"))
    assert join_designs(both).probes.height > 2696
    with pytest.raises(InputError, match=r"is on hg17 .*segments.seg.gz is on hg18 "):
        require_one_build(real(data, "hicks") + real(data, "tcga"))


def test_lifted_probes_do_not_join_but_another_design_with_the_same_names_does():
    def pair(moves):
        moved = SIMULATED.with_columns(pl.col("start", "end") + pl.Series(moves))
        return arrays(SIMULATED, "a", p=np.zeros(1000)) + arrays(moved, "b", q=np.zeros(1000))

    with pytest.raises(InputError, match="same probes lie at different positions"):
        require_one_build(pair(np.repeat(np.arange(20) * 311, 50)))
    for moves in (np.full(1000, 500), np.arange(1, 1001)):
        require_one_build(pair(moves))
        assert join_designs(pair(moves)).probes.height == 2000


def test_chromosomes_have_a_centromere_only_if_they_look_human():
    simulated = chromosome_table(SIMULATED, NO_CYTOBANDS, None)
    assert simulated.row(0) == (None, "chr1", 100_000_066, None)
    human = chromosome_table(near_ends("hg19"), NO_CYTOBANDS, "hg19")
    assert human.row(0) == ("hg19", "chr1", 249_250_621, 125_000_000)


def test_a_few_genes_are_used_only_once_their_build_is_confirmed():
    probes, genes = near_ends("hg16"), intervals(("chr17", 39_688_094, 39_728_660))
    with pytest.raises(InputError, match=r"probes are on hg16 .* --genome BUILD"):
        settled(probes, genes, NO_CYTOBANDS)
    assert settled(probes, genes, NO_CYTOBANDS, genome="hg16") == "hg16"
    assert settled(probes, genes, NO_CYTOBANDS, genes_state="hg16") == "hg16"
    with pytest.raises(InputError, match="builds differ"):
        settled(probes, genes, NO_CYTOBANDS, genome="hg38")


def test_one_file_on_another_build_is_found_among_many():
    def on(build, name):
        rows = near_ends(build).select("chrom", start=1, end="end", markers=9, log2=0.0)
        return segmented(name, rows.rows(), name)[0]

    with pytest.raises(InputError, match=r"s37 is on hg18"):
        require_one_build([on("hg18" if n == 37 else "hg19", f"s{n:02}") for n in range(80)])


def test_two_builds_in_one_seg_file_are_told_apart():
    joined = [
        array
        for name, build in {"a": "hg18", "b": "hg19", "c": "hg18"}.items()
        for array in segmented(name, [(c, 1, end, 9, 0.0) for c, end in near_ends(build).rows()])
    ]
    with pytest.raises(
        InputError, match=r"c in cohort\.seg is on hg18.*b in cohort\.seg is on hg19"
    ):
        require_one_build(joined)
    assert source_builds(joined, "hg19") == ["hg18", "hg19", "hg18"]
