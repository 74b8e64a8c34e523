"""Write the results and the record of the run, and move them into the results folder."""

import platform
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from linmed.core.bundle import PACKAGE
from linmed.core.checksum import sha256
from linmed.core.parallel import thread_map
from linmed.core.tables import write_tsv, write_wide_tsv
from linmed.pipeline.checksums import code_checksum, read_json, versions, write_json
from linmed.pipeline.cohort_files import load_cohort
from linmed.pipeline.inputs import LISTING
from linmed.pipeline.job import Job
from linmed.pipeline.publish import FORMAT_VERSION, RECORDS, publish
from linmed.prepare.cohort import seg_file
from linmed.report.tracks import write_track

WIDE = ("gene_states.tsv", "gene_log2.tsv.gz")


def run(job: Job) -> None:
    config, product = job.settings["config"], job.settings["product"]
    out, drafts = job.folder.parents[2], job.folder.with_name("publishing")
    results = dict(sorted(_results(job)))

    def write(name: str) -> str:
        _write(job, results[name], drafts / name)
        return sha256(drafts / name)

    steps = [f"steps.{path.stem}" for path in sorted(PACKAGE.glob("steps/*.py"))]
    try:  # all is written first: a full disk then fails while the previous results are untouched
        record = {
            "format": "linmed",
            "format_version": FORMAT_VERSION,
            "versions": versions() | {"python": platform.python_version()},
            "code_sha256": code_checksum(*steps),
            "config": config,
            "seed": config["seed"],
            "arrays": job.settings["arrays"],
            "inputs": job.settings["checksums"] | dict(_downloads(job)),
            "summary": job.earlier_summary,
            "notes": job.earlier_notes,
            "outputs": dict(zip(results, thread_map(write, results, job.threads), strict=True)),
        }
        write_json(record, drafts / RECORDS[product])
        edited = publish(Path(config["out"]), product, drafts)
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
    job.written = {out / name: checksum for name, checksum in record["outputs"].items()}
    job.written[out / RECORDS[product]] = sha256(out / RECORDS[product])
    for path in edited:
        job.note(f"A result had been edited. It was written again; the edited copy is {path}.")
    write_json(record | {"notes": job.earlier_notes + job.notes}, job.path(RECORDS[product]))
    for path in sorted(job.folder.rglob("*"), reverse=True):
        if not job.has(str(path.relative_to(job.folder))):  # of a step that this run did not have
            with suppress(OSError):  # a folder goes only if it is empty by now
                path.rmdir() if path.is_dir() else path.unlink()


def _write(job: Job, source: Path, target: Path) -> None:
    """Write an intermediate in the format that the result's name asks for."""
    target.parent.mkdir(parents=True, exist_ok=True)
    table = str(source.relative_to(job.folder).with_suffix(""))
    if target.suffix == ".seg":
        write_tsv(seg_file(load_cohort(source)), target)
    elif source.suffix != ".arrow":
        shutil.copyfile(source, target)
    elif target.parent.name == "tracks":
        write_track(job.scan(table), target)
    elif target.name in WIDE:
        write_wide_tsv(job.table(table), target)
    else:
        write_tsv(job.table(table), target)


def _results(job: Job) -> Iterator[tuple[str, Path]]:
    """Yield each result's name and intermediate file. A name that ends in / is a whole folder."""
    for name, stored in job.settings["results"].items():
        if not name.endswith("/"):
            yield name, job.path(stored)
            continue
        for path in job.path(stored).rglob("[!.]*.*"):
            yield path.relative_to(job.folder).as_posix().replace(".arrow", ".tsv"), path


def _downloads(job: Job) -> Iterator[tuple[str, str]]:
    """Yield the address and checksum of each downloaded file."""
    for folder in filter(job.has, ("downloads", "chains")):
        for listing in read_json(job.path(folder) / LISTING):
            for name, (url, checksum) in (files := listing["files"]).items():
                yield url + (f"#{Path(name).name}" if len(files) > 1 else ""), checksum
