import polars as pl
import pytest

from benchmarks.associations import DATA, study_tables
from linmed import find_associations, find_cooccurrence, run

pytestmark = pytest.mark.skipif(not DATA.exists(), reason="needs the cohorts in ../shared/data")


def first(table, **columns):
    return table.filter(**columns).row(0, named=True)


def test_unstable_colorectal_tumours_lack_20q_and_have_less_burden(tmp_path):
    folder, hg16 = DATA / "nakao2004_colorectal", DATA / "annotation" / "hg16"
    sheet = pl.read_csv(folder / "samples.tsv", separator="\t", null_values="NA")
    sheet = sheet.select("sample", unstable=pl.col("mi") != "0/1 unstable loci")
    sheet.write_csv(tmp_path / "sheet.csv")
    results = run(
        [folder / "log2ratio.tsv.gz"],
        tmp_path / "out",
        samples=tmp_path / "sheet.csv",
        phenotype=["unstable"],
        genome="hg16",
        genes=hg16 / "genes.bed.gz",
        cytobands=hg16 / "cytoBand.txt.gz",
        power=False,
    )
    found, peaks = (pl.from_pandas(results[name]) for name in ("associations", "peaks"))
    arm, gene = first(found, level="arm"), first(found, level="gene")
    assert (arm["feature"], arm["call"], gene["chrom"]) == ("20q", "gain", "chr20")
    assert arm["effect_high"] < 1 and max(arm["q"], gene["q"]) < 0.05
    assert first(found, feature="fraction_altered")["p"] < 0.05

    unflagged = peaks.filter(pl.col("flag").is_null())
    assert found.filter(level="peak").height == unflagged.height < peaks.height
    assert not set(peaks.drop_nulls("flag")["target"]) & set(found.filter(level="peak")["feature"])


def test_her2_lines_gain_erbb2_and_subtypes_differ():
    cohort, tables = study_tables("neve2006_breast_lines/log2ratio.tsv.gz", "hg16")
    found = find_associations(cohort, *tables, phenotype=["her2_positive", "subtype", "age"])
    peak = first(found, phenotype="her2_positive", level="peak")
    assert peak["feature"] == "ERBB2" and peak["q_burden"] < 0.01 and peak["auc"] > 0.9
    assert first(found, phenotype="her2_positive", level="gene", feature="ERBB2")["auc"] > 0.9
    assert first(found, phenotype="subtype", level="gene")["q"] < 0.05
    assert first(found, phenotype="age", level="arm")["n"] == 39


def test_prostate_burden_foretells_progression():
    cohort, tables = study_tables("tcga/prad/segments.seg.gz", "hg19")
    found = find_associations(cohort, *tables[:3], survival="pfi_days,pfi_event")
    burden = first(found, feature="fraction_altered")
    assert burden["effect_low"] > 1 and burden["q"] < 0.01
    pairs = find_cooccurrence(cohort, *tables[1:3]).filter(pl.col("q") < 0.05)
    assert "PTEN loss" in {*pairs["first"], *pairs["second"]}
