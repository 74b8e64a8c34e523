"""Shared copy-number changes in array-CGH cohorts, with ROC diagnostics."""

from importlib import import_module
from typing import Any

from linmed.core.errors import with_keywords

# Each name is imported on first use, so that `linmed --help` loads no numerical library.
_HOMES = {
    "run": "cli.notebook",
    "SNAKEFILE": "core.bundle",
    "Cohort": "core.cohort",
    "InputError": "core.errors",
    "read_arrays": "read.arrays",
    "read_cytobands": "read.annotation.cytobands",
    "read_genes": "read.annotation.genes",
    "load_results": "read.results",
    "cohort_from_matrix": "prepare.cohort",
    "read_cohort": "pipeline.load",
    "copy_numbers": "estimate.linear_median",
    "linear_median": "estimate.linear_median",
    "linear_median_table": "estimate.linear_median",
    "median_ratio": "estimate.linear_median",
    "call_shared": "estimate.caller",
    "shared_regions": "estimate.regions",
    "focal_peaks": "peaks.search",
    "shared_arms": "estimate.arms",
    "arm_states": "estimate.arms",
    "peak_states": "peaks.carriers",
    "germline_variants": "estimate.germline",
    "sample_states": "estimate.carriers",
    "with_carriers": "peaks.carriers",
    "gene_states": "annotate.by_sample",
    "gene_log2": "annotate.by_sample",
    "gene_table": "annotate.genes",
    "with_names": "annotate.names",
    "binormal_roc": "roc.esbn",
    "esbn_roc": "roc.esbn",
    "empirical_roc": "roc.empirical",
    "compare_aucs": "roc.compare",
    "esn": "roc.distribution",
    "fit_esn": "roc.esn_fit",
    "Esn": "roc.esn",
    "fit_normal": "roc.esn_fit",
    "asymptotic_covariance": "roc.esn_fit",
    "observed_information": "roc.esn_fit",
    "skewness_test": "roc.esn_fit",
    "esbn_auc": "roc.model",
    "esbn_tpf": "roc.model",
    "skewness_expansion": "roc.model",
    "mann_whitney": "roc.mann_whitney",
    "score_table": "roc.score_table",
    "sample_burden": "associate.burden",
    "find_associations": "associate.associations",
    "survival_curves": "associate.survival",
    "find_cooccurrence": "associate.cooccurrence",
    "plot_sample": "report.figures.profile",
    "phenotype_scan": "evaluate.phenotype",
    "power_analysis": "evaluate.power",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("linmed")
    if name not in _HOMES:
        raise AttributeError(f"module 'linmed' has no attribute {name!r}")
    globals()[name] = with_keywords(getattr(import_module(f"linmed.{_HOMES[name]}"), name))
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
