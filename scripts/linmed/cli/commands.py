"""What each command does. `run`, `demo` and `reproduce` only make a config and start Snakemake."""

import sys
import textwrap
from argparse import Namespace
from pathlib import Path
from typing import Any

from linmed.cli.launch import launch, snakemake_options
from linmed.cli.repeat import repeated_config
from linmed.cli.templates import config_template, sheet_template
from linmed.core.errors import InputError
from linmed.core.settings import SETTINGS
from linmed.pipeline.checksums import read_json
from linmed.pipeline.config import DEMO_CONFIG, Config, check_config, read_config, resolve
from linmed.pipeline.publish import RECORDS, STEPS, WORK, published_paths, read_record

FIRST_TO_READ = {"results": "report.html", "papers": "papers/tables.md"}


def run(args: Namespace) -> None:
    """Analyse a cohort."""
    options = _options(args)
    config = resolve((_from_file(args.config, options) if args.config else {}) | options)
    if not (config["inputs"] or config["samples"]):
        raise InputError("Nothing to read. Give an INPUT, or --samples with a `source` column.")
    _make("all", "results", config, args)


def demo(args: Namespace) -> None:
    """Analyse the bundled cohort."""
    args.config = DEMO_CONFIG
    run(args)


def reproduce(args: Namespace) -> None:
    """Rebuild both papers."""
    _make("reproduce", "papers", resolve(_options(args)), args)


def init(args: Namespace) -> None:
    """Write files to edit, but never over existing ones."""
    files = {
        args.folder / "config.yaml": config_template(),
        args.folder / "samples.tsv": sheet_template(),
    }
    if taken := next((path for path in files if path.exists()), None):
        raise InputError(f"{taken} exists already. Edit it, or choose another folder.")
    args.folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")
    config, sheet = files
    print(f"Name your arrays in {sheet} or {config}, then: linmed run --config {config}")


def convert(args: Namespace) -> None:
    """Write the inputs as one matrix."""
    from linmed.pipeline.convert import convert as write_matrix
    from linmed.pipeline.load import loading

    if not args.inputs:
        raise InputError("Nothing to read. Give an INPUT.")
    with loading(resolve(_options(args))) as loader:
        notes = write_matrix(loader, args.matrix)
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def plot(args: Namespace) -> None:
    """Draw one sample of a finished run."""
    from linmed.pipeline.finished import published_cohort, working_cohort
    from linmed.report.figures.profile import plot_sample

    if args.figure.resolve() in published_paths(args.folder):
        raise InputError(f"{args.figure} is a result of the run. Choose another --out.")
    working = working_cohort(args.folder)
    plot_sample(*working or published_cohort(args.folder), args.sample, args.figure, args.locus)
    if not working:
        print(
            f"Note: {args.folder / WORK} no longer holds this run's probes, so only segments are "
            f"drawn. `linmed run --config {args.folder / 'run.json'}` brings them back. For a "
            "run of an earlier linmed, first read the changelog's upgrade steps.",
            file=sys.stderr,
        )


def roc(args: Namespace) -> None:
    """Score one table."""
    from linmed.roc.score_table import score_table

    if args.folder and any(
        path.parent == args.folder.resolve()
        for path in published_paths(args.folder.absolute().parent)
    ):
        raise InputError(f"{args.folder} holds the tables of a run. Choose another --out.")
    options = {name: vars(args)[name] for name in ("negative", "versus", "lower", "partial_fpf")}
    stated = {name: value for name, value in options.items() if value is not None} | _options(args)
    print(score_table(args.table, args.score, args.label, args.positive, args.folder, **stated))


def _options(args: Namespace) -> dict[str, Any]:
    """Return the settings that the command line states."""
    stated = {name: value for name, value in vars(args).items() if name in SETTINGS and value != []}
    return check_config(stated, Path.cwd())


def _from_file(path: Path, options: Config) -> dict[str, Any]:
    """Return the settings of a config file or of an earlier run, unless `options` replace them."""
    if record := read_record(path):
        return repeated_config(record, path, options)
    kept = {name: value for name, value in read_config(path).items() if name not in options}
    return check_config(kept, path.parent, str(path))


def _make(target: str, product: str, config: Config, args: Namespace) -> None:
    out = Path(config["out"])
    options = snakemake_options(args.cores, args.profile, args.snakemake)
    jobs = launch(config, target, options, args.dry_run)
    was_idle = not (jobs or args.snakemake)
    if was_idle:
        print("Everything is up to date.", file=sys.stderr)
    if args.dry_run or not (was_idle or any(job.startswith("publish") for job in jobs)):
        return
    # The working copy also tells which edited results were set aside.
    record = read_json((out if was_idle else out / WORK / product / STEPS) / RECORDS[product])
    wrapper = textwrap.TextWrapper(
        100, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
    for line in record["summary"] + [f"Note: {note}" for note in record["notes"]]:
        print(wrapper.fill(line))
    shown = out.relative_to(Path.cwd()) if out.is_relative_to(Path.cwd()) else out
    print(f"The results are in {shown}; start with {shown / FIRST_TO_READ[product]}")
