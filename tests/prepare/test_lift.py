from functools import cache, partial
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from liftover import ChainFile

from linmed.core.errors import InputError
from linmed.core.genome import builds
from linmed.estimate.arms import shared_arms
from linmed.prepare.arrays import segment_rows
from linmed.prepare.builds import Annotation
from linmed.prepare.chains import lift_probes, lift_segments, read_blocks
from linmed.prepare.cohort import prepare_cohort
from linmed.prepare.lift import chain_in, lift_arrays
from prepare.made_up import arrays, layout, real, segmented
from segment_cohorts import intervals

MB = 1_000_000
SIZE = 100 * MB
# Old chr1, in Mb: 0-20 moves by 1, 20-22 is gone, 22-30 is inverted, 30-40 goes to chr2.
MOVES = [(0, 20, "chr1", "+", 1), (22, 30, "chr1", "-", 21), (30, 40, "chr2", "+", 5)]
MOVES += [(40, 100, "chr1", "+", 35)]


def write_chain(path, moves):
    with path.open("w") as file:
        for number, (low, high, chrom, strand, to) in enumerate(moves):
            size = (high - low) * MB
            begin = to * MB if strand == "+" else SIZE - to * MB - size
            old = f"chr1 {SIZE} + {low * MB} {high * MB}"
            new = f"{chrom} {SIZE} {strand} {begin} {begin + size}"
            file.write(f"chain 1 {old} {new} {number}\n{size}\n\n")
    return path


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chains")
    write_chain(folder / "hg18ToHg19.over.chain", MOVES)
    write_chain(folder / "hg19ToHg38.over.chain", [(0, 99, "chr1", "+", 1)])
    return folder


@cache
def made_up_blocks(chains):
    return read_blocks(chains / "hg18ToHg19.over.chain", {"chr1": SIZE})


def lifted(chains, *ends):
    table = intervals(*(("chr1", low * MB + 1, high * MB) for low, high in ends))
    table = table.with_columns(sample=0, markers=100, log2=pl.row_index())
    found = lift_segments(table, made_up_blocks(chains))
    return [(c, (s - 1) / MB, e / MB, n, v) for _, c, s, e, n, v in found.rows()]


def to(target, folder, genome=None):
    return Annotation(genome=genome, lift_to=target, find_chain=partial(chain_in, folder))


def test_a_segment_is_trimmed_where_its_end_is_gone(chains):
    assert lifted(chains, (11, 21)) == [("chr1", 12, 21, 100, 0)]
    assert lifted(chains, (20, 21)) == []


def test_a_segment_is_split_at_a_rearrangement_and_whole_around_one(chains):
    assert lifted(chains, (15, 25)) == [("chr1", 16, 21, 63, 0), ("chr1", 26, 29, 38, 0)]
    assert lifted(chains, (0, 50)) == [
        ("chr1", 1, 29, 59, 0),
        ("chr1", 35, 45, 21, 0),
        ("chr2", 5, 15, 21, 0),
    ]


@given(st.lists(st.integers(0, 100), min_size=2, max_size=8, unique=True).map(sorted))
def test_every_base_keeps_its_value_and_no_other_base_gets_one(chains, cuts):
    library = ChainFile(chains / "hg18ToHg19.over.chain", one_based=True)
    expected = {
        (chrom, base // MB): np.searchsorted(cuts, megabase, "right") - 1
        for megabase in range(cuts[0], cuts[-1])
        for chrom, base, _ in library["chr1"][megabase * MB + MB // 2]
    }
    rows = lifted(chains, *pairwise(cuts))
    assert {(c, at): v for c, s, e, _, v in rows for at in range(int(s), int(e))} == expected


def test_probes_move_with_their_values_through_hg19_where_no_chain_is_direct(chains):
    probes = layout(MB, chr1=99)
    given = arrays(probes, "old", "hg18", a=np.arange(99)) + arrays(
        probes, "new", "hg38", b=[0] * 99
    )
    (moved, kept), notes = lift_arrays(given, to("hg38", chains))
    places = dict(zip(moved.load(), moved.design.load()["start"], strict=True))
    assert (places[0], places[98], places[21]) == (3 * MB + 7, 95 * MB + 7, 30 * MB - 65)
    assert kept.design.load().equals(probes)
    assert notes == ["Lifted from hg18 to hg38: old; 12.1% of the probes did not map."]


def test_a_lift_stops_without_a_build_or_a_chain_or_if_much_is_lost(chains):
    given = segmented("s", [("chr1", 19 * MB, 22 * MB, 9, 0.5)])
    with pytest.raises(InputError, match=r"cohort.seg is on .* --genome"):
        lift_arrays(given, to("hg19", chains))
    with pytest.raises(InputError, match=r"hg17ToHg19.over.chain.gz"):
        lift_arrays(given, to("hg19", chains, "hg17"))
    with pytest.raises(InputError, match="would lose 67% of the segments' bases"):
        lift_arrays(given, to("hg19", chains, "hg18"))


@pytest.mark.parametrize("text", ["", "<html>Not found</html>", "chain 1 chr1 5"])
def test_a_broken_chain_file_is_named(tmp_path, text):
    (path := tmp_path / "broken.chain").write_text(text)
    with pytest.raises(InputError, match=r"broken\.chain"):
        read_blocks(path, {"chr1": SIZE})


def test_real_bases_go_where_the_library_puts_them(data):
    path = data / "chains/hg18ToHg38.over.chain.gz"
    lengths = dict(builds().filter(build="hg18")["chrom", "length"].rows())
    rng = np.random.default_rng(1)
    bases = [
        (c, int(at), int(at)) for c, size in lengths.items() for at in rng.integers(1, size, 500)
    ]
    found = lift_probes(intervals(*bases), read_blocks(path, lengths))
    library = ChainFile(path, one_based=True)
    hits = {row: library[chrom][at] for row, (chrom, at, _) in enumerate(bases)}
    expected = {(row, *hit[0][:2]) for row, hit in hits.items() if hit and hit[0][0] in lengths}
    assert len(expected ^ set(found["row", "chrom", "start"].rows())) < len(expected) / 500


def test_the_glioblastomas_keep_their_arm_shares_on_hg38(data):
    given = real(data, "tcga_gbm")
    old, new = (
        shared_arms(prepare_cohort(given, (), annotation)).sort("arm")
        for annotation in (None, to("hg38", data / "chains"))
    )
    both = old.join(new, on="arm")
    assert both.height >= 42
    for share in ("gain_share", "loss_share"):
        assert (both[share] - both[f"{share}_right"]).abs().max() < 0.02


def test_the_glioblastomas_keep_egfr_amplified_on_hg38(data):
    def at(arrays, base):
        rows = segment_rows(arrays).filter(
            pl.col("start") <= base, pl.col("end") >= base, chrom="chr7"
        )
        return rows["sample", "log2"]

    before = real(data, "tcga_gbm")
    after, _ = lift_arrays(before, to("hg38", data / "chains"))
    assert at(after, 55_150_000).equals(at(before, 55_185_187))
