"""Each command, as the manual describes it."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from linmed.cli.templates import described
from linmed.core.settings import SETTINGS, option_name
from linmed.pipeline.finished import published_cohort, working_cohort
from running import REPOSITORY, due, linmed, read, refusal, tables

COLUMNS = {
    "linear_median.tsv": "probe chrom start end n median cn_0.2 cn_1.0 cn_adjusted",
    "calls.tsv": "probe chrom start end call copy_number pi gain_pi loss_pi "
    "gain_score loss_score q",
    "regions.tsv": "chrom start end call probes copy_number pi q cytoband genes",
    "peaks.tsv": "chrom start end call q cytoband genes",
    "genes.tsv": "gene chrom start end probes call copy_number pi cn_0.2 cn_1.0",
    "qc.tsv": "sample probes missing offset noise flag",
    "roc/summary.tsv": "score direction model auc auc_se auc_low auc_high tpf_05 tpf_05_se tpf_10 "
    "tpf_10_se positives negatives",
    "roc/operating_points.tsv": "score pi direction tpf fpf precision",
    "roc/phenotype.tsv": "phenotype gene chrom start end direction auc auc_low auc_high p q",
}


def test_the_demo_writes_the_fixed_columns(demo):
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(read(demo / name)), name


def test_the_demo_finds_what_was_planted(demo):
    calls = read(demo / "genes.tsv").set_index("gene")["call"]
    assert set(calls[["ERBB2", "MYC", "CCND1", "ZNF217", "MDM4"]]) == {"gain"}
    assert set(calls[["CDKN2A", "PTEN", "TP53", "CDH1"]]) == {"loss"}
    assert set(calls[["EGFR", "MYCN", "MDM2", "AR"]]) == {"neutral"}
    assert "MDM2" in ",".join(read(demo / "peaks.tsv")["genes"].dropna())  # too rare to be shared
    assert read(demo / "roc/phenotype.tsv")["gene"][0] == "ERBB2"


def test_plain_snakemake_in_a_clone_gives_the_demo_and_its_own_report(demo, tmp_path):
    for part in ("workflow", "profiles", "config", "resources"):
        shutil.copytree(REPOSITORY / part, tmp_path / part)
    shutil.copy(REPOSITORY / "Snakefile", tmp_path)
    for words in (["--cores", "all"], ["--report", tmp_path / "report.zip"]):
        subprocess.run([sys.executable, "-m", "snakemake", *words], cwd=tmp_path, check=True)
    assert tables(tmp_path / "results") == tables(demo)
    assert any(
        name.endswith("genome.png") for name in zipfile.ZipFile(tmp_path / "report.zip").namelist()
    )


def test_init_writes_a_config_that_runs_from_any_folder_and_is_not_overwritten(project):
    linmed("init", "study")
    with (project / "study/samples.tsv").open("a") as sheet:
        sheet.writelines(f"s{number}\t../arrays/s{number}.tsv\n" for number in range(8))
    linmed("run", "--config", "study/config.yaml")
    assert tables(project / "study/results") == tables(project / "out")
    assert "exists already" in refusal("init", "study")


def test_a_dry_run_leaves_nothing_behind(project):
    assert "Reading arrays" in linmed("run", "arrays", "--out", "new", "--dry-run").stderr
    assert not (project / "new").exists()


def test_a_dry_run_changes_no_file(project):
    def state():
        return {(path, path.lstat().st_ctime_ns) for path in (project / "out").rglob("*")}

    (project / "out/.linmed/results/steps/cohort/log2.npy").write_text("damaged")
    before = state()
    assert "Centring" in due("run", "arrays", "--out", "out", "--fdr", 0.01)
    assert state() == before


def test_a_sample_is_drawn_with_its_probes_and_then_from_the_results_alone(project):
    plot = ("plot", "out", "--sample", "s0", "--locus", "chr2", "--out")
    assert not linmed(*plot, "probes.svg").stderr
    (project / "out [1]").symlink_to("out")  # a name, and no pattern
    assert not linmed("plot", "out [1]", *plot[2:], "probes.png").stderr
    _, states = working_cohort(project / "out")
    shutil.rmtree(project / "out/.linmed")
    shutil.rmtree(project / "arrays")
    assert "only segments" in linmed(*plot, "segments.svg").stderr
    assert (project / "probes.svg").stat().st_size > (project / "segments.svg").stat().st_size
    cohort, published = published_cohort(project / "out")
    assert published.rows() == states.select(published.columns).rows()
    gained = cohort.segments.filter(state=1)
    assert gained["sample"].to_list() == [0, 2, 4, 6] and set(gained["chrom"]) == {"chr2"}


def test_options_after_two_dashes_reach_snakemake(project):
    assert "Reading" in linmed("run", "arrays", "--out", "out", "-n", "--", "--forceall").stderr
    assert "digraph" in linmed("run", "arrays", "--out", "out", "--", "--dag").stdout
    partial = linmed(
        "run", "arrays", "--out", "out", "--fdr", 0.01, "--", "--until", "call_changes"
    )
    assert "Calling" in partial.stderr and not partial.stdout  # the old results are not announced
    assert "--nonsense" in refusal("run", "arrays", "--out", "out", "--", "--nonsense")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["arays"], "arays does not exist. Did you mean arrays?"),
        ([], "Give an INPUT"),
        (["arrays", "--genes", "none.bed"], "--genes:"),
        (["arrays", "--pi", "0.2,2"], "--pi: 2.0 is greater than the maximum of 1"),
        (["arrays", "--fdr", "nan"], "--fdr: 'nan' is not"),
        (["arrays", "--genome", "hg20"], "'hg19', 'hg38'"),
        (["arrays", "--out", ""], "--out is empty"),
        (["arrays", "--cores", "0"], "--cores:"),
        (["arrays", "--phenotype", "er"], "Add --samples"),
        (["arrays", "--samples", "sheet.csv", "--survival", "months,ded"], "ded"),
        (["arrays", "--out", "arrays/s0.tsv"], "is a file"),
        (
            ["--config", "typo.yaml"],
            "typo.yaml: `min_shar` is not a setting. Did you mean `min_share`?",
        ),
        (["--config", "broken.yaml"], "line 2"),
    ],
)
def test_a_mistake_gets_one_message_with_the_place_and_the_cure(project, words, expected):
    (project / "typo.yaml").write_text("inputs: arrays\nmin_shar: 0.3\n")
    (project / "broken.yaml").write_text("inputs: arrays\n  pi: [0.3\n")
    (project / "sheet.csv").write_text("sample,months,dead\ns0,3,1\ns1,5,0\n")
    assert expected in refusal("run", *words)
    assert not list(project.glob("results/.linmed/logs/read*"))


def test_roc_does_not_write_over_the_tables_of_a_run(project):
    words = ("roc", "out/calls.tsv", "--score", "gain_score", "--label", "call", "--out", "out/roc")
    assert "holds the tables of a run" in refusal(*words)


def test_help_imports_no_numerical_library():
    imported = linmed("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "argparse" in imported
    assert not any(name in imported for name in ("numpy", "polars", "pandas", "snakemake"))


def test_the_settings_page_matches_the_schema():
    rows = ["| Setting | Option | Meaning | Default |", "|---|---|---|---|"]
    for name, setting in SETTINGS.items():
        default = "" if setting["default"] in (None, []) else f"`{json.dumps(setting['default'])}`"
        rows.append(f"| `{name}` | `{option_name(name)}` | {described(name)} | {default} |")
    table = "\n".join(rows)
    assert table in (REPOSITORY / "config/README.md").read_text(), table
