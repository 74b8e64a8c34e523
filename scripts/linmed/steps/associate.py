"""Test burden, arms, peaks and genes against the columns of the sample sheet."""

from linmed.associate.associations import find_associations
from linmed.associate.phenotypes import read_covariates, read_outcomes, reading_notes
from linmed.associate.survival import survival_curves
from linmed.evaluate.phenotype import interval_stride, phenotype_scan
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    cohort = job.cohort()
    asked = {name: job.settings[name] for name in ("phenotype", "survival", "adjust", "fdr")}
    peaks = job.table("peak_states").filter(job.table("peaks")["flag"].is_null())
    tables = job.table("burden"), job.table("arm_states"), peaks, job.table("gene_states")
    found = find_associations(cohort, *tables, **asked)
    job.save("associations", found)
    outcomes = read_outcomes(cohort.sheet, asked["phenotype"], asked["survival"])
    job.notes += reading_notes(outcomes, read_covariates(cohort.sheet, asked["adjust"]))
    if asked["survival"]:
        curves = survival_curves(cohort, found, *tables, survival=asked["survival"])
        job.save("survival_curves", curves)
    if not asked["phenotype"]:
        return

    names = cohort.samples["sample"]
    two_classes = {
        outcome.name: {
            sample: label
            for label, members in zip(outcome.classes, outcome.members, strict=True)
            for sample in names.filter(members)
        }
        for outcome in outcomes
        if len(outcome.classes) == 2
    }
    job.save("roc/phenotype", phenotype_scan(cohort, two_classes, threads=job.threads))
    if two_classes and cohort.genes.is_empty():
        stride = interval_stride(cohort)
        loci = "probes" if stride == 1 else f"one interval in {stride}"
        job.note(f"Without genes, roc/phenotype.tsv ranks {loci}. Add --genome or --genes.")
