"""The cohort behind a results folder, for drawing its samples."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from linmed.core.checksum import sha256
from linmed.core.cohort import Cohort, PaintedSegments
from linmed.core.genome import NO_CYTOBANDS, NO_GENES
from linmed.core.tables import on_probes
from linmed.pipeline.checksums import read_json
from linmed.pipeline.cohort_files import load_cohort, open_table
from linmed.pipeline.publish import RECEIPTS, STEPS, WORK
from linmed.prepare.builds import chromosome_table
from linmed.read.annotation.cytobands import read_cytobands
from linmed.read.results import load_results, read_result


def working_cohort(out: Path) -> tuple[Cohort, pl.DataFrame] | None:
    """Return the cohort and its states, if the working files are still those of the results."""
    folder = out / WORK / "results"
    receipts = [read_json(folder / RECEIPTS / f"{job}.json") for job in ("prepare", "call")]
    if not (all(receipts) and (folder / RECEIPTS / "publish.json").exists()):
        return None
    checksums = {folder / name: sum for each in receipts for name, sum in each["checksums"].items()}
    if not all(path.is_file() and sha256(path) == then for path, then in checksums.items()):
        return None
    return load_cohort(folder / STEPS / "cohort"), open_table(
        folder / STEPS / "states.arrow"
    ).collect()


def published_cohort(out: Path) -> tuple[Cohort, pl.DataFrame]:
    """Return the cohort as the results hold it, without the probes' values, and its states."""
    results = load_results(out)
    config = results.run["config"]
    probes = read_result(out / "calls.tsv")["probe", "chrom", "start", "end"]
    samples = read_result(out / "qc.tsv").filter("used").with_columns(segmented=True)
    genes = read_result(out / "genes.tsv").select(NO_GENES.columns)
    bands = Path(config["cytobands"] or "")
    is_as_it_was = bands.is_file() and sha256(bands) == results.run["inputs"].get(str(bands))
    cytobands = read_cytobands(bands) if is_as_it_was else NO_CYTOBANDS
    build = config.get("lift_to") or config["genome"]
    sizes = chromosome_table(probes, cytobands, build)
    cohort = Cohort(probes, samples, pl.DataFrame(), np.empty(0), build, sizes, genes, cytobands)

    segments = on_probes(read_result(out / "segments.seg"), cohort)
    segments = segments.filter(pl.col("first") < pl.col("stop"))
    states = segments.clear().with_columns(state=pl.lit(None, pl.Int8))
    if "sample_states" in results:
        states = on_probes(read_result(out / "sample_states.tsv"), cohort)
    states = states["sample", "chrom", "first", "stop", "state"]
    middles = segments.with_columns(middle=(pl.col("first") + pl.col("stop")) // 2)
    covering = states.select("sample", "state", middle="first", until="stop")
    segments = middles.join_asof(covering, on="middle", by="sample", check_sortedness=False)
    segments = segments.with_columns(pl.when(pl.col("middle") < pl.col("until")).then("state"))
    log2 = PaintedSegments(segments, samples.height, probes.height)
    return replace(cohort, segments=segments, log2=log2), states
