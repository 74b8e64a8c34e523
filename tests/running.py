"""Run linmed as a user does, on small cohorts that the tests make."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

REPOSITORY = Path(__file__).resolve().parents[1]
LINMED = [sys.executable, "-m", "linmed"]


def linmed(*words, status=0, prefix=(), **options):
    done = subprocess.run(
        [*prefix, *LINMED, *map(str, words)], capture_output=True, text=True, timeout=900, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def refusal(*words, **options):
    """Return the one error message of a command that must fail."""
    (message,) = [
        s for s in linmed(*words, status=1, **options).stderr.splitlines() if "error:" in s
    ]
    return message


def due(*words, **options):
    """Return the first word of the message of each job that a run would start."""
    lines = linmed(*words, "--dry-run", **options).stderr.splitlines()
    return {line.split()[1].strip(",") for line in lines if line.startswith("due:")}


def write_array(path, seed, gained=True):
    """Write one sample of 1,200 probes, which has chr2:101-160 Mb gained unless told otherwise."""
    chrom, start = np.repeat(["chr1", "chr2", "chr3"], 400), np.tile(np.arange(1, 401) * 450_000, 3)
    log2 = np.random.default_rng(seed).normal(0.1, 0.12, len(start))
    log2 += 0.58 * gained * ((chrom == "chr2") & (start > 101e6) & (start < 160e6))
    probes = {"probe": [f"p{i}" for i in range(len(start))], "chrom": chrom, "start": start}
    path.parent.mkdir(parents=True, exist_ok=True)
    table = pd.DataFrame(probes | {"end": start + 59, path.stem: log2})
    table.to_csv(path, sep="\t", index=False, float_format="%+.4f")


def write_arrays(folder, samples=8):
    for number in range(samples):
        write_array(folder / f"s{number}.tsv", number, gained=number % 2 == 0)
    return folder


def read(path):
    return pd.read_csv(path, sep="\t")


def tables(out):
    """Return the bytes of each result that must not depend on how the run came about."""
    kinds = (".tsv", ".seg", ".bed", ".bedGraph", ".xlsx")
    found = {name: data for name, data in visible_files(out).items() if name.endswith(kinds)}
    del found["changes.tsv"]
    assert "calls.tsv" in found
    return found


def visible_files(out):
    names = [path.relative_to(out) for path in out.rglob("*") if path.is_file()]
    return {str(name): (out / name).read_bytes() for name in names if name.parts[0] != ".linmed"}


def can_unshare(*flags):
    probe = ["unshare", *flags, "true"]
    return os.path.exists("/usr/bin/unshare") and not subprocess.run(probe).returncode  # noqa: PTH110


def examples(page, language):
    text = (REPOSITORY / "docs" / page).read_text()
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))
