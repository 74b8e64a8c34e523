"""Parse the command line. Nothing heavy is imported until a command runs."""

import argparse
import io
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import linmed
from linmed.core.errors import InputError, explain
from linmed.core.settings import READING, SETTINGS, option_name

SERVERS = ("cache", "geo_url", "geo_query_url", "ucsc_url")
PAPERS_ONLY = ("replicates",)
METAVARS = {"phenotype": "COLUMN", "adjust": "COLUMN", "survival": "TIME,EVENT"}
ERROR = "linmed: error: "


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for terminals that lack π or é
    words = list(sys.argv[1:] if argv is None else argv)
    split = words.index("--") if "--" in words else len(words)
    parser = build_parser()
    args, unknown = parser.parse_known_args(words[:split])
    if "inputs" in args and not any(word.startswith("-") for word in unknown):
        args.inputs += unknown  # an INPUT that follows an option
    elif unknown:
        parser.error(f"unknown argument {unknown[0]}; see `linmed {args.command} --help`")
    args.snakemake = words[split + 1 :]
    if args.command is None:
        parser.print_help()
        return 0

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin
    from linmed.cli import commands

    try:
        getattr(commands, args.command)(args)
    except (InputError, OSError) as error:
        print(ERROR + explain(error), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of every command."""
    parser = argparse.ArgumentParser(prog="linmed", description=linmed.__doc__)
    parser.add_argument("--version", action="version", version=f"linmed {linmed.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, description: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=description, description=description)

    demo = command("demo", "Run the whole pipeline on a bundled simulated cohort, offline.")
    demo.add_argument("--out", default="linmed-demo", metavar="DIR", help="Default: linmed-demo.")
    _add_execution(demo)

    run = command("run", "Find what a cohort shares, and how far that can be trusted.")
    _add_settings(run, [name for name in SETTINGS if name not in PAPERS_ONLY])
    run.add_argument(
        "--config",
        type=Path,
        metavar="FILE",
        help="Settings as YAML, or the run.json of a run to repeat. Options override it.",
    )
    _add_execution(run)

    init = command("init", "Write a commented config and a sample sheet to edit.")
    init.add_argument("folder", type=Path, metavar="DIR")

    convert = command("convert", "Write any readable input as one matrix, not normalised.")
    _add_settings(convert, ["inputs", *READING, *SERVERS])
    convert.add_argument("--out", dest="matrix", type=Path, required=True, metavar="FILE")

    plot = command("plot", "Draw one sample of a finished run: its probes, segments and states.")
    plot.add_argument("folder", type=Path, metavar="DIR", help="The results.")
    plot.add_argument("--sample", required=True, metavar="NAME")
    plot.add_argument("--locus", help="Such as 17, 17q, 17q12, ERBB2 or chr17:35-36Mb.")
    plot.add_argument(
        "--out", dest="figure", type=Path, required=True, metavar="FILE", help="PDF, SVG or PNG."
    )

    roc = command("roc", "Fit ESBN, binormal and empirical ROC curves to a table of scores.")
    roc.add_argument("table", type=Path, metavar="TABLE")
    roc.add_argument("--score", required=True, metavar="COLUMN", help="Higher means positive.")
    roc.add_argument("--label", required=True, metavar="COLUMN", help="The two classes.")
    roc.add_argument("--positive", metavar="VALUE", help="The label of the positive class.")
    roc.add_argument("--negative", metavar="VALUE", help="The other class, if there are several.")
    roc.add_argument("--lower", action="store_true", help="Low scores mean positive.")
    roc.add_argument("--versus", metavar="COLUMN", help="A second score, for a paired comparison.")
    roc.add_argument(
        "--partial-fpf",
        type=float,
        metavar="FRACTION",
        help="Take the partial AUC up to this false-positive fraction.",
    )
    _add_settings(roc, ["seed"])
    roc.add_argument("--out", dest="folder", type=Path, metavar="DIR", help="Write tables here.")

    reproduce = command("reproduce", "Rebuild the tables and figures of both papers.")
    _add_settings(reproduce, ["out", "seed", *PAPERS_ONLY])
    _add_execution(reproduce)
    return parser


def _add_settings(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    """Add an option per setting. Values stay text: the config's own checks type them."""
    for name in names:
        setting = SETTINGS[name]
        text, kind, default = setting["description"], setting.get("type"), setting["default"]
        if name == "inputs":
            parser.add_argument(name, nargs="*", default=[], metavar="INPUT", help=text)
        elif kind == "boolean":
            parser.add_argument(option_name(name), action=argparse.BooleanOptionalAction, help=text)
        else:
            if default == []:
                text += " May be repeated."
            elif default is not None:
                text += f" Default: {','.join(map(str, default)) if kind == 'array' else default}."
            choices = "|".join(filter(None, setting.get("enum", [])))
            parser.add_argument(
                option_name(name),
                action="append" if kind == "array" else "store",
                metavar=choices
                or METAVARS.get(name, setting.get("format", name.split("_")[-1]).upper()),
                help=text,
            )


def _add_execution(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("execution", "Anything after `--` goes to Snakemake.")
    group.add_argument("--cores", metavar="N", help="Default: all; on a cluster, 2 per job.")
    group.add_argument("--profile", help="`slurm`, or any Snakemake profile.")
    group.add_argument("--dry-run", "-n", action="store_true", help="List the steps that are due.")
