"""The manual's commands run as they stand, on stand-ins for the user's files and for servers."""

import gzip
import shlex
import shutil

import numpy as np
import polars as pl
import pytest

import geo_files as geo
from linmed.core.genome import builds
from running import REPOSITORY, examples, linmed

DEMO = REPOSITORY / "resources/demo"
# The tutorial and SLURM have tests of their own, as has the whole of `linmed reproduce`.
PAGES = ["../README.md", "associations.md", "builds.md", "downloads.md", "inputs.md", "roc.md"]


def lengths(build):
    return dict(builds().filter(build=build)["chrom", "length"].rows())


def write_study(path, build):
    rows = [
        (f"{build}_{n}", chrom, 1, length, 1000, 0.5 * (chrom == "chr8") + 0.001 * n)
        for n in range(6)
        for chrom, length in list(lengths(build).items())[:22]
    ]
    columns = ["ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean"]
    pl.DataFrame(rows, columns, orient="row").write_csv(path, separator="\t")


def chain(build):
    """Every base stays where it is."""
    old, new = lengths(build), lengths("hg38")
    return "".join(
        f"chain 1 {c} {old[c]} + 0 {size} {c} {new[c]} + 0 {size} 1\n{size}\n\n"
        for c in old
        for size in [min(old[c], new[c])]
    )


@pytest.fixture
def folder(tmp_path, server):
    (tmp_path / "arrays").mkdir()
    shutil.copy(DEMO / "log2ratio.tsv.gz", tmp_path / "arrays")
    sheet = pl.read_csv(DEMO / "samples.tsv", separator="\t")
    sheet.with_columns(stage=pl.row_index() % 3).write_csv(tmp_path / "sheet.tsv", separator="\t")
    scores = np.random.default_rng(1).normal(np.arange(40) % 2, size=(2, 40))
    patients = {"s100b": scores[0], "wfns": scores[1], "outcome": ["Good", "Poor"] * 20}
    pl.DataFrame(patients).write_csv(tmp_path / "patients.tsv", separator="\t")
    write_study(tmp_path / "old_study.seg", "hg18")
    write_study(tmp_path / "new_study.seg", "hg19")

    genes = [line.split() for line in (DEMO / "genes.bed").read_text().splitlines()]
    flat = "".join(f"{gene}\tNM_1\t{c}\t+\t{start}\t{end}\n" for c, start, end, gene in genes)
    one_gene = flat.splitlines()[0]
    family = geo.family(*(geo.sample(f"GSM{n}") for n in range(1, 7)))
    served = {"/geo/series/GSE12nnn/GSE12345/soft/GSE12345_family.soft.gz": family}
    for build in ("hg18", "hg19", "hg38"):
        bands = "".join(f"{c}\t0\t{size}\tq1\tgneg\n" for c, size in lengths(build).items())
        served[f"/ucsc/{build}/database/cytoBand.txt.gz"] = bands
        served[f"/ucsc/{build}/database/refFlat.txt.gz"] = flat if build == "hg38" else one_gene
        served[f"/ucsc/{build}/liftOver/{build}ToHg38.over.chain.gz"] = chain(build)
    for path, text in served.items():
        server.offer(path, gzip.compress(text.encode()))
    shutil.make_archive(tmp_path / "packed", "gztar", tmp_path / "arrays")
    server.offer("/study/arrays.tar.gz", (tmp_path / "packed.tar.gz").read_bytes())
    return tmp_path


@pytest.mark.parametrize("page", PAGES)
def test_each_command_of_a_page_runs(page, folder, server):
    mirrors = ["--geo-url", f"{server.url}/geo", "--geo-query-url", f"{server.url}/acc.cgi"]
    mirrors += ["--ucsc-url", f"{server.url}/ucsc", "--cache", folder / "cache"]
    script = examples(page, "sh").replace("\\\n", "").replace("https://example.org", server.url)
    lines = [shlex.split(line, comments=True) for line in script.splitlines()]
    commands = [words[1:] for words in lines if words and words[0].endswith("linmed")]
    assert commands
    for words in commands:
        linmed(*words, *mirrors * (words[0] == "run"), cwd=folder)
        assert (folder / words[words.index("--out") + 1]).exists()
