"""Choose what the page's scripts get: facts, tables, and the arrays behind the plots."""

from typing import Any

import numpy as np
import polars as pl

from linmed.associate.phenotypes import Phenotype
from linmed.core.genome import CHROMOSOMES
from linmed.report import palette
from linmed.report.associations import association_sentence
from linmed.report.findings import Findings
from linmed.report.packing import pack
from linmed.report.page_arrays import (
    MISSING_VALUE,
    VALUE_STEPS_PER_LOG2,
    Rows,
    drawn_probes,
    page_arrays,
)
from linmed.report.power import kind_of_change
from linmed.report.summary import peaks_sentence, regions_sentence

MOST_TESTS = 5000  # per phenotype and level, and of pairs
GENE_COLUMNS = r"^(gene|chrom|start|end|probes|call|copy_number|pi|q|peak|.*_share)$"


def page_data(findings: Findings) -> str:
    """Return everything that the scripts show, packed."""
    drawn = drawn_probes(findings)
    distinct, row_of_probe = _copy_numbers(
        findings.linear_median[list(findings.pi_grid.values())].filter(drawn)
    )
    facts = {
        "samples": findings.samples,
        "similarityOrder": findings.similarity_order,
        "phenotypes": [
            {"name": found.name, "sentence": association_sentence(findings, found)}
            | _classes(found)
            for found in findings.phenotypes
        ],
        "noPeaks": findings.peaks.is_empty() and peaks_sentence(findings),
        "noRegions": findings.regions.is_empty() and regions_sentence(findings),
        "chromosomeOrder": CHROMOSOMES,
        "segmented": findings.segmented,
        "piGrid": list(findings.pi_grid),
        "copyNumberRows": distinct,
        "minShare": findings.config["min_share"],
        "fdr": findings.config["fdr"],
        "encoding": {"missingValue": MISSING_VALUE, "valueSteps": VALUE_STEPS_PER_LOG2},
        "palette": {name: value for name, value in vars(palette).items() if name.isupper()},
    }
    before = pl.Series(np.append(0, drawn.cumsum()))
    chromosomes = findings.axis.chromosomes.with_columns(
        pl.lit(before).gather(pl.col(end)).alias(end) for end in ("first", "stop")
    )
    tables = {"chromosomes": chromosomes, **_tables(findings)}
    return pack(facts, tables, page_arrays(findings, drawn, row_of_probe))


def _tables(findings: Findings) -> dict[str, pl.DataFrame]:
    carriers = pl.exclude("samples", "focal_samples")  # the states name them, in far less room
    arm_rows = findings.arm_states.select("arm").with_row_index()
    return {
        "cytobands": findings.cohort.cytobands.with_columns(
            name=pl.col("chrom").cast(pl.String).str.strip_prefix("chr") + pl.col("band")
        ),
        "regions": findings.regions.select(carriers),
        "peaks": findings.named_peaks.select(carriers),
        # Arms go by q, but their states by position.
        "arms": findings.arms.join(arm_rows, on="arm", maintain_order="left"),
        "genes": findings.genes.select(pl.col(GENE_COLUMNS)),
        "geneLists": findings.gene_lists,
        "burden": findings.burden,
        "associations": _tests(findings.associations),
        "survivalCurves": findings.survival_curves,
        "pairs": findings.cooccurrence.head(MOST_TESTS),
        "qc": findings.cohort.qc,
        "rocSummary": findings.roc_summary,
        "rocCurves": findings.roc_curves,
        "rocDensities": findings.roc_densities,
        "operatingPoints": findings.operating_points,
        "power": _with_kinds(findings.power),
        "powerCurves": findings.power_curves,
        "changes": findings.changes,
    }


def _tests(associations: pl.DataFrame) -> pl.DataFrame:
    """Return a row per test, with the genes that follow their lead as `tied`."""
    if associations.is_empty():
        return associations
    is_lead = pl.col("feature") == pl.col("group")
    return (
        associations.group_by(is_lead.cum_sum().alias("test_number"), maintain_order=True)
        .agg(
            pl.all().first(),
            tied=pl.col("feature").str.join(","),
            tied_start=pl.col("start").min(),
            tied_end=pl.col("end").max(),
        )
        .filter(pl.int_range(pl.len()).over("phenotype", "level") < MOST_TESTS)
    )


def _with_kinds(power: pl.DataFrame) -> pl.DataFrame:
    if power.is_empty():
        return power
    return power.with_columns(kind=pl.Series([*map(kind_of_change, power["copy_number"])]))


def _classes(phenotype: Phenotype) -> dict[str, Any]:
    """Return each sample's value and class. Numbers are cut at the median, survival by event."""
    values, classes = pl.Series(phenotype.values, nan_to_null=True), list(phenotype.classes)
    if classes:
        kind, class_of = "classes", values
        values = pl.Series(classes).gather(values.cast(pl.Int64))
    elif phenotype.event is not None:
        kind, classes = "survival", ["censored", "event"]
        class_of = pl.Series(phenotype.event, nan_to_null=True)
    else:
        known = values.drop_nulls().to_numpy()
        cut = min(np.median(known), known[known < known.max()].max())
        kind, classes, class_of = "numbers", [f"≤ {cut:g}", f"> {cut:g}"], values > cut
    return {
        "kind": kind,
        "classes": classes,
        "classOf": class_of.cast(pl.Int64).to_list(),
        "values": values.to_list(),
    }


def _copy_numbers(table: pl.DataFrame) -> tuple[list[Any], Rows]:
    """Return the distinct rows of copy numbers over the π grid, and each probe's row.

    All of a row's numbers rise with the probe's median, so their sum tells the rows apart.
    """
    total = table.select(pl.sum_horizontal(pl.all().cast(pl.Int64), ignore_nulls=False)).to_series()
    firsts = total.arg_unique()
    rows = total.replace_strict(total[firsts], range(firsts.len()), return_dtype=pl.Int64)
    return table[firsts].rows(), rows.to_numpy()
