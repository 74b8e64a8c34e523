"""Which columns of other tools' tables are samples, and what their values are."""

import numpy as np
import polars as pl
import pytest

from linmed.core.errors import InputError
from reading import read, rows, save, table, tabs

# Two tumours on six chromosomes. Both have gained the second half of chromosome 2.
HALVES = [(1, 60_000_000), (60_000_001, 120_000_000)]
SEGMENTS = [(chrom, *half) for chrom in range(1, 7) for half in HALVES]
BINS = [(chrom, n * 10**6 + 1, (n + 1) * 10**6) for chrom in range(1, 7) for n in range(120)]


def fields(name, places):
    """Yield all that a tool may say of each place."""
    rng = np.random.default_rng(ord(name[-1]))
    others = np.random.default_rng(0)
    for number, (chrom, start, end) in enumerate(places, start=1):
        copies = 3 if chrom == 2 and start > 60_000_000 else 2
        log2 = round(np.log2(copies / 2) + rng.normal(0, 0.04 if places is SEGMENTS else 0.15), 4)
        yield {
            **{"name": name, "n": number, "chrom": chrom, "start": start, "end": end},
            **{"place": f"{chrom}|{start}|{end}", "start0": start - 1, "probes": 300 + number},
            **{"log2": log2, "low": round(log2 - 0.1, 4), "high": round(log2 + 0.1, 4)},
            **{"reversed": -log2, "ln": log2 * np.log(2)},
            **{"ratio": round(2**log2, 5), "z": round(8 * log2, 3), "p": round(rng.random(), 4)},
            **{
                "copies": copies,
                "major": copies - 1,
                "call": copies - 2,
                "half": copies - 0.75,
                "noise": round(others.normal(0, 0.15), 4),
                "level": copies / 2 - 1.01,
            },
        }


def truth(name, places, field="log2"):
    values = np.array([row[field] for row in fields(name, places)])
    return values if field == "log2" else np.log2(values / 2)


def written(folder, header, row, places, names=("tumA",)):
    lines = (row.format(**cells) for name in names for cells in fields(name, places))
    return save(folder, tabs(*filter(None, [header]), *lines), "T.txt")


def samples(path, **options):
    return {c.name: c for part in read(path, **options) for c in part.log2.collect()}


GATK = (
    "@HD|VN:1.6\n"
    + "@SQ|SN:x|LN:9|UR:file:///a/long/path/to/the/reference/genome/hg.fasta\n" * 4000
)
GATK += "@RG|ID:GATKCopyNumber|SM:tumA\nCONTIG|START|END|"
QUANTILES = [
    f"{q}_POSTERIOR_{n}" for q in ("LOG2_COPY_RATIO", "MINOR_ALLELE_FRACTION") for n in (10, 50, 90)
]


@pytest.mark.parametrize(
    ("header", "row", "places", "name"),
    [
        pytest.param(
            GATK + "|".join(["NUM_POINTS_COPY_RATIO", "NUM_POINTS_ALLELE_FRACTION", *QUANTILES]),
            "{place}|{probes}|70|{low}|{log2}|{high}|0.41|0.42|0.43",
            SEGMENTS,
            "tumA",
            id="GATK segments",
        ),
        pytest.param(GATK + "LOG2_COPY_RATIO", "{place}|{log2}", BINS, "tumA", id="GATK bins"),
        ("chr|start|end|log2_TNratio_corrected", "{place}|{log2}", BINS, "T"),
        ("chr|start|end|wavefree_log2|depth", "{place}|{log2}|30.5", BINS, "T"),
        ("Chr|Pos|End|CN|segm.mean", "{n}|{place}|{copies}|{log2}", SEGMENTS, "T"),
        ("chr|start|end|id|ratio|zscore", "{place}|b{n}|{log2}|{z}", BINS, "T"),
        ("chr|start|end|ratio|zscore", "{place}|{log2}|{z}", SEGMENTS, "T"),
        ("chr|start|end|Ratio|MedianRatio|CopyNumber", "{place}|{ratio}|1.01|{copies}", BINS, "T"),
        ('track name="a"', "{chrom}|{start0}|{end}|b{n}|{log2}|+", BINS, "T"),
        ("", "chr{chrom}|{start0}|{end}|{log2}", BINS, "T"),
        ("contig_of_origin|left|right|log2", "{place}|{log2}", BINS, "T"),
        ("chr|start|end|Log2R|SegMean", "{place}|{log2}|0.01", BINS, "T"),
        (
            "chr|start|end|seg|segclust|cnlr.median|cnlr.median.clust|mafR",
            "{place}|{n}|3|{log2}|{low}|{z}",
            SEGMENTS,
            "T",
        ),
        ("chr|start|end|Segment_Mean|P_log10", "{place}|{log2}|-2.5", SEGMENTS, "T"),
        ("chr|start|end|tumor|normal|log2", "{place}|{probes}|100|{log2}", BINS, "T"),
        ("chr|start|end|cp|flat_log2", "{place}|{copies}|{log2}", BINS, "T"),
        (
            "chr|start|end|Log2Ratio (T1)|NormalDiploid (T1)|BAF (T1)",
            "{place}|{log2}|1|{p}",
            BINS,
            "T1",
        ),
        (
            "chr|idStart|idEnd|lBounds|uBounds|segL2R",
            "{chrom}|{n}|{probes}|{start}|{end}|{log2}",
            SEGMENTS,
            "T",
        ),
        (
            "chr|cyto|start|end|probes|log2",
            "{chrom}|1p36|{start}|{end}|{probes}|{log2}",
            SEGMENTS,
            "T",
        ),
        ("chr|start|end|Log2Ratio\n[Data]", "{place}|{log2}", BINS, "T"),
        ("chr|start|end|log2(normal/tumor)", "{place}|{reversed}", BINS, "T"),
        ("chr|start|end|ln_ratio", "{place}|{ln}", BINS, "T"),
        ("chr|start|end|fold change", "{place}|{ratio}", BINS, "T"),
        ("chr|start|end|GWEIGHT|tumA", "{place}|1|{log2}", BINS, "tumA"),
        ("where|log2", "chr{chrom}:{start}-{end}|{log2}", BINS, "T"),
        (
            "chr|start|end|tumA.copy.number|tumA.logR|tumA.logR_Copy_Number",
            "{place}|{copies}|{log2}|{ratio}",
            BINS,
            "tumA",
        ),
    ],
)
def test_a_table_of_one_profile_is_one_sample(tmp_path, header, row, places, name):
    (part,) = read(written(tmp_path, header, row, places))
    assert (part.samples, part.segments) == ([name], places is SEGMENTS)
    assert part.loci["chrom", "start", "end"].rows() == [(f"chr{c}", s, e) for c, s, e in places]
    np.testing.assert_allclose(part.log2.collect()[name], truth("tumA", places), atol=1e-4)


@pytest.mark.parametrize(
    ("header", "row", "field"),
    [
        ("sample  chro  start stop  mean  probes", "{name}|{place}|{log2}|{probes}", "log2"),
        ("", "{name}|{place}|{log2}|{probes}", "log2"),
        ("biosample_id|reference_name|start|end|log2", "{name}|{place}|{log2}", "log2"),
        (
            "sampleid|CHRO|SEGSTART|SEGSTOP|SEGTYPE|SEGVALUE|SEGPROBES",
            "{name}|{place}|{call}|{log2}|{probes}",
            "log2",
        ),
        (
            "patient|sample|chr|start|end|baf|logR|ntot",
            "P1|{name}|{place}|{p}|{log2}|{copies}",
            "log2",
        ),
        (
            "specimen_id|matched_sample_id|sample_id|chr|start|end|logR",
            "S|N|{name}|{place}|{log2}",
            "log2",
        ),
        pytest.param(
            "ID|start|end|seg.median|chrom|chrom.pos.start|chrom.pos.end",
            "{name}|{n}|{probes}|{log2}|{place}",
            "log2",
            id="ranks of probes",
        ),
        (
            "Sample|Chr|Start|End|CopyNr|A|B|Is_Subclonal_CN",
            "{name}|{place}|{copies}|{major}|1|0",
            "copies",
        ),
        (
            "case|chr|first|last|left|right|lrr",
            "{name}|{chrom}|{n}|{probes}|{start}|{end}|{log2}",
            "log2",
        ),
        ("sample|chr|start|end|segment_mean|copy.num", "{name}|{place}|NA|{copies}", "copies"),
        ("sample|chr|startpos|endpos|nMajor|nMinor", "{name}|{place}|{major}|1", "copies"),
        ("sample|chr|start|end|A_cn|B_cn", "{name}|{place}|{major}|1", "copies"),
        ("sample|chr|start|end|mu.major|mu.minor", "{name}|{place}|{half}|0.75", "copies"),
        (
            "SampleID|Chr|Start|End|total_cn|A_cn|B_cn|ploidy",
            "{name}|{place}|{copies}|{major}|1|2.1",
            "copies",
        ),
    ],
)
def test_segments_of_several_samples(tmp_path, header, row, field):
    path = written(tmp_path, header, row, SEGMENTS, ["tumA", "tumB"])
    assert read(path)[0].loci["start", "end"].rows() == HALVES * 6
    found = samples(path)
    assert list(found) == ["tumA", "tumB"]
    for name, log2 in found.items():
        np.testing.assert_allclose(log2, truth(name, SEGMENTS, field), atol=1e-6)


def wide(folder, columns, places=BINS):
    """`columns` gives each heading, with {} for the sample, and its field."""
    frame = pl.DataFrame(places, ["chrom", "start", "end"], orient="row")
    for name in ("tumA", "tumB"):
        own = pl.DataFrame(list(fields(name, places)))
        frame = frame.with_columns(own[f].alias(h.format(name)) for h, f in columns.items())
    frame.write_csv(folder / "T.csv")
    return folder / "T.csv"


CGHCALL = {"chip": "log2", "segmented": "low", "flag": "call", "probloss": "p", "probnorm": "p"}


@pytest.mark.parametrize(
    "columns",
    [
        {f"{word}.{{}}": field for word, field in CGHCALL.items()},
        {f"{{}}.{word}": field for word, field in CGHCALL.items()},
        {"{}.B Allele Freq": "p", "{}.Log R Ratio": "log2", "{}.Theta": "z"},
        {"{}": "log2", "{}_smoothed": "low", "{}_CN": "copies", "mean": "high"},
        {"{}": "log2", "informativeness": "p"},
        {"{}": "log2", "{}_z": "z", "{}_lower": "low", "{}_ci_hi": "high", "{}_certainty": "p"},
    ],
)
def test_statistics_beside_each_sample_are_none(tmp_path, columns):
    found = samples(wide(tmp_path, columns))
    assert list(found) == ["tumA", "tumB"]
    np.testing.assert_allclose(found["tumB"], truth("tumB", BINS), atol=1e-6)


def test_agilents_intervals_fill_one_column_each(tmp_path):
    lines = ("1|1|9000000|0|0.4|0|0", "2|1|9000000|0|0|-0.5|0", "3|1|9000000|2.5|0|0|0")
    path = save(tmp_path, tabs("Chr|Start|Stop|Amplification|Gain|Loss|Deletion", *lines))
    assert [row[-1] for row in rows(path)][:6] == [0.4, 0, -0.5, 0, 2.5, 0]


def test_a_few_gains_are_logarithms_if_the_heading_says_so(tmp_path):
    path = save(tmp_path, tabs("chr|start|log2", "1|9000000|0.9", "2|9000000|1.2", "3|9000000|2"))
    assert [row[-1] for row in rows(path)] == [0.9, 1.2, 2]


def test_calls_without_a_header_are_segments_of_the_chosen_columns(tmp_path):
    lines = ("deletion|1:1-90000000|1|1", "duplication|2:1-90000000|4|8", "deletion|3:1-9000|1|1")
    found = samples(save(tmp_path, tabs(*lines)), value_column="column 3,column 4", scale="copies")
    assert {name: log2[:3].to_list() for name, log2 in found.items()} == {
        "array column 3": [-1, 0, 1],
        "array column 4": [-1, 0, 2],
    }


def test_alleles_under_unknown_headings_are_added_on_request(tmp_path):
    header, row = "sample|chr|start|end|cn1|cn2", "{name}|{place}|{major}|1"
    path = written(tmp_path, header, row, SEGMENTS, ["tumA", "tumB"])
    for unclear in (None, "*", "cn1,cn2"):
        with pytest.raises(InputError, match=r"A\+B"):
            read(path, value_column=unclear)
    found = samples(path, value_column="cn1+cn2")
    np.testing.assert_allclose(found["tumB"], truth("tumB", SEGMENTS, "copies"), atol=1e-6)


def test_a_few_shared_changes_show_that_a_column_names_samples(tmp_path):
    lines = (f"{c}|1|{c}0000000|-0.5|T{n}" for n in (1, 2, 3) for c in (1, 4 + n))
    found = samples(save(tmp_path, tabs("chr|start|end|log2|who", *lines)))
    assert list(found) == ["T1", "T2", "T3"]


def test_segments_that_samples_share(tmp_path):
    parts = read(wide(tmp_path, {"n.probes": "probes", "{}": "log2"}, SEGMENTS))
    assert [(part.samples, part.segments) for part in parts] == [(["tumA"], True), (["tumB"], True)]


@pytest.mark.parametrize(
    "names",
    [
        ["T0", "T1", "T7_log2"],
        ["P1_T", "P1_N", "P1_R"],
        ["CN_1", "AD_1", "SD_1"],
        ["T1", "T1_SD", "T1_copy"],
        ["X", "Y", "Z", "CN"],
        ["MCF7", "ZR-75-1", "ZR", "CIN-2a"],
        ["Z-138", "CI-1", "P1_upper", "P2_lower"],
    ],
)
def test_a_word_in_a_name_takes_no_sample_away(tmp_path, names):
    assert list(samples(wide(tmp_path, dict.fromkeys(names, "log2")))) == names


@pytest.mark.parametrize(
    ("columns", "cure", "names"),
    [
        ({"wavy_log2": "low", "flat_median": "log2"}, "flat_median", ["T"]),
        ({"log2": "log2", "S1": "low", "S2": "high"}, "LOG2", ["T"]),
        ({"estimate": "log2", "conf.bottom": "low"}, "estimate", ["T"]),
        ({"{}_raw": "p", "{}_norm": "log2"}, "norm", ["tumA", "tumB"]),
        ({"lfc": "log2", "tstat": "z"}, "lfc", ["T"]),
        ({"signal": "log2", "lor": "noise"}, "signal", ["T"]),
        ({"LOG2_RATIO_N": "noise", "LOG2_RATIO_T": "log2"}, "log2_ratio_t", ["T"]),
        ({"fit": "level", "one": "z", "two": "log2"}, "one,two", ["one", "two"]),
        ({"M": "log2", "A": "ratio"}, "M", ["T"]),
        ({"observed": "log2", "fitted": "level"}, "observed", ["T"]),
        ({"{} score": "log2", "{} zscore": "z"}, "score", ["tumA", "tumB"]),
    ],
)
def test_what_is_unclear_is_asked_and_the_answer_works(tmp_path, columns, cure, names):
    path = wide(tmp_path, columns)
    with pytest.raises(InputError, match=r"T\.csv.*--value-column"):
        read(path)
    found = samples(path, value_column=cure)
    assert list(found) == names
    np.testing.assert_allclose(found[names[-1]], truth("tumB", BINS), atol=1e-6)
    with pytest.raises(InputError, match="no column is called 'absent'"):
        read(path, value_column="absent")


@pytest.mark.parametrize("places", [BINS, SEGMENTS], ids=["bins", "segments"])
def test_the_column_that_takes_stacked_rows_apart_names_the_samples(tmp_path, places):
    header, row = "study|chr|start|end|log2|who", "S|{place}|{log2}|{name}"
    parts = read(written(tmp_path, header, row, places, ["tumA", "tumB"]))
    assert [part.samples for part in parts] == [["tumA"], ["tumB"]]
    assert {part.segments for part in parts} == {places is SEGMENTS}
    np.testing.assert_allclose(table(parts[1])["tumB"], truth("tumB", places), atol=1e-6)


@pytest.mark.parametrize("names", [["CBS", "GLAD"], ["1", "2"]])
def test_stacked_rows_that_may_be_one_sample_need_the_sample_column(tmp_path, names):
    path = written(tmp_path, "chr|start|end|log2|run", "{place}|{log2}|{name}", BINS, names)
    with pytest.raises(InputError, match=r"'run' names them.*--sample-column"):
        read(path)
    assert list(samples(path, sample_column="Run")) == names


@pytest.mark.parametrize("names", [["HeLa", "Jurkat"], ["tumour", "blood"], ["a", "b"]])
def test_two_arrays_need_no_numbers_in_their_names(tmp_path, names):
    second = "{}" if names[0] == "HeLa" else "flat {}"
    frame = pl.read_csv(wide(tmp_path, {"{}": "log2", "flat {}": "noise"}))
    kept = {"tumA": names[0], second.format("tumB"): names[1]}
    frame.select("chrom", "start", *kept).rename(kept).write_csv(tmp_path / "T.csv")
    assert list(samples(tmp_path / "T.csv")) == names


def test_a_position_along_the_genome_is_no_end(tmp_path):
    lines = (f"{c}|{start}|{start + (c - 1) * 10**9}|-0.1" for c, start, _ in BINS)
    path = save(tmp_path, tabs("chrom|where|along|log2", *lines))
    assert rows(path)[-1][1:4] == ("chr6", 119_000_001, 119_000_001)


def test_two_genomes_under_one_name_are_refused(tmp_path):
    lines = (f"a|{c}|{start}|130000000|-0.0{start}" for c in range(1, 23) for start in (1, 2))
    with pytest.raises(InputError, match="of 'a', as if two arrays"):
        read(save(tmp_path, tabs("sample|chrom|start|end|seg.mean", *lines)))


def test_clones_of_many_lengths_are_probes_whatever_their_values_are_called(tmp_path):
    lines = (
        f"c{n}|{c}|{start}|{start + 100_000 + 97 * n}|-0.{n}"
        for n, (c, start, _) in enumerate(BINS)
    )
    assert not read(save(tmp_path, tabs("Clone|Chr|Start|End|Mean log2 ratio", *lines)))[0].segments


def test_a_matrix_may_name_its_array_design(tmp_path):
    text = tabs("probe|array|chrom|start|T1|T2", "a|244K|1|5000000|-0.5|-0.25")
    assert read(save(tmp_path, text))[0].samples == ["T1", "T2"]


def test_a_design_of_whole_chromosomes_places_probes_at_their_positions(tmp_path):
    design = tabs(
        "SEQ_ID|PROBE_ID|POSITION", "chr1:1-247249719|a|5000000", "chr1:1-247249719|b|7000000"
    )
    path = save(tmp_path, tabs("ID|T1", "a|0.5", "b|-0.5"))
    assert [row[1:4] for row in rows(path, probe_map=save(tmp_path, design, "map"))] == [
        ("chr1", 5_000_000, 5_000_000),
        ("chr1", 7_000_000, 7_000_000),
    ]


def test_only_the_text_in_use_must_be_utf8(tmp_path):
    text = tabs("# by Müller", "probe|chrom|start|Prüfer|T1", "a|1|5000000|Müller|-0.5")
    assert table(read(save(tmp_path, text.encode("cp1252")))[0])["T1"].to_list() == [-0.5]
    for spoilt in (text.replace("T1", "Müller"), text.replace("a\t1", "ä\t1")):
        with pytest.raises(InputError, match=r"array\.txt, line [23].*not UTF-8"):
            read(save(tmp_path, spoilt.encode("cp1252")))


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        (
            "chr|start|end|exons|BF|reads.ratio|depth|n|p|q",
            "{place}|4|{copies}.5|{ratio}|9|9|{p}|{p}",
            "which",
        ),
        ("chr|start|end|major_reads|minor_reads", "{place}|{probes}|90", "--value-column"),
        ("sample|chr|start|end|maj0|minor0|maj1|minor1", "{name}|{place}|1|1|{major}|1", "A.B"),
        ("sample|chr|start|end|MEAN_RD|MEAN_ORIG_RD", "{name}|{place}|{z}|{ratio}", "which"),
        (
            "chr|start|end|x1|x2|M|df|pHet|stat|altStat",
            "{place}|{start}|{end}|{log2}|{probes}|{probes}|{z}|{low}",
            "most columns",
        ),
    ],
)
def test_segments_under_unknown_headings_are_not_guessed(tmp_path, header, row, message):
    with pytest.raises(InputError, match=message):
        read(written(tmp_path, header, row, SEGMENTS, ["tumA", "tumB"][: 1 + ("name" in row)]))


def test_a_sample_that_has_gained_all_of_a_small_array_is_not_dropped(tmp_path):
    path = wide(tmp_path, {"{}": "log2"}, BINS[180:240] * 3)
    frame = pl.read_csv(path).with_columns(
        tumA=pl.col("tumA") - 0.6, tumB=pl.col("tumB").clip(0, 1)
    )
    frame.write_csv(path)
    with pytest.raises(InputError, match="'tumB' is never negative"):
        read(path)
    assert list(samples(path, value_column="*")) == ["tumA", "tumB"]


@pytest.mark.parametrize(
    ("heading", "chroms", "second"),
    [("ratio", "123", 0.5), ("value", "123", 1.02), ("seg.mean", "111", 1.02)],
)
def test_a_few_linear_ratios_do_not_pass_for_logarithms(tmp_path, heading, chroms, second):
    lines = map("{}|{}|1|9000000|{}".format, "acb", chroms, (1.5, second, 0.5))
    path = save(tmp_path, tabs(f"sample|chr|start|end|{heading}", *lines))
    with pytest.raises(InputError, match="--scale ratio or --scale log2"):
        read(path)
    assert samples(path, scale="ratio", unlisted="missing")["b"].min() == -1


def matrix_of(tmp_path, columns):
    lines = (
        "|".join(map(str, [f"p{row}", *place, *(values[row] for values in columns.values())]))
        for row, place in enumerate(BINS)
    )
    return save(tmp_path, tabs("|".join(["probe|chrom|start|end", *columns]), *lines))


@pytest.mark.parametrize(
    ("heading", "written"),
    [
        ("T1 log2(normal/tumor)", np.negative),
        ("T1 log2(N/T)", np.negative),
        ("T1 log2(reference/patient)", np.negative),
        ("T1 log2(tumor/normal)", np.positive),
        ("T1 ratio (normal/tumor)", lambda log2: 2**-log2),
    ],
)
def test_each_column_of_reference_over_test_is_reversed(tmp_path, heading, written):
    log2 = np.random.default_rng(1).normal(0, 0.2, (2, len(BINS)))
    plain = {"T2 ratio": 2 ** log2[1]} if "ratio" in heading else {"T2 log2": log2[1]}
    (found,) = read(matrix_of(tmp_path, {heading: written(log2[0])} | plain))
    np.testing.assert_allclose(found.log2.collect().to_numpy().T, log2, atol=1e-5)
    assert found.samples[0] == (heading if written is np.positive else "T1")


def test_samples_named_like_statistics_are_never_dropped(tmp_path):
    names = ["P1_well_diff", "Smooth_muscle_2", "P3", "P4"]
    log2 = np.random.default_rng(1).normal(0, 0.2, (5, len(BINS)))
    path = matrix_of(tmp_path, dict(zip([*names, "P4_smoothed"], log2, strict=True)))
    with pytest.raises(InputError, match="--value-column"):
        read(path)
    assert read(path, value_column="*")[0].samples == names
