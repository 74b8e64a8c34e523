"""Test burden, arms, peaks and genes against the columns of the sample sheet."""

from linmed.associate.associations import find_associations
from linmed.associate.phenotypes import BURDEN, check_columns, reading_notes
from linmed.associate.survival import survival_curves
from linmed.evaluate.phenotype import interval_stride, phenotype_scan
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    cohort = job.cohort()
    asked = {name: job.settings[name] for name in ("phenotype", "survival", "adjust")}
    outcomes, covariates = check_columns(cohort.sheet, **asked)
    job.notes += reading_notes(outcomes, covariates)
    if all(BURDEN in map(str.casefold, names) for names in (asked["adjust"], cohort.sheet.columns)):
        job.note("--adjust burden takes fraction_altered. To take the sheet's column, rename it.")
    peaks = job.table("peak_states").filter(job.table("peaks")["flag"].is_null())
    tables = job.table("burden"), job.table("arm_states"), peaks, job.table("gene_states")
    found = find_associations(cohort, *tables, **asked, fdr=job.settings["fdr"])
    job.save("associations", found)
    if pairs := asked["survival"]:
        job.save("survival_curves", survival_curves(cohort, found, *tables, survival=pairs))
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
