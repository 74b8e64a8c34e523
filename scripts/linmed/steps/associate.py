"""Test every gene against the two-valued columns of the sample sheet."""

from linmed.evaluate.phenotype import FEWEST_SAMPLES, phenotype_scan
from linmed.pipeline.job import Job
from linmed.roc.classes import settled_positive


def run(job: Job) -> None:
    cohort = job.cohort()
    genes = cohort.genes
    phenotypes = {
        column: dict(cohort.sheet["sample", column].drop_nulls().rows())
        for column in job.settings["phenotype"]
    }
    table = phenotype_scan(cohort, phenotypes, genes, threads=job.threads)
    job.publish("roc/phenotype", table)
    if genes.is_empty():
        job.note("Without genes, phenotypes were tested on probes. Add --genome or --genes.")
    positives = dict(table["phenotype", "positive"].unique().iter_rows())
    for name, classes in sorted(phenotypes.items()):
        if name not in positives:
            job.note(
                f"The phenotype {name!r} was not tested: nothing is measured in "
                f"{FEWEST_SAMPLES} or more samples of each class."
            )
        elif not settled_positive(classes.values()):
            job.note(f"For {name}, `gain` means more copies in the class {positives[name]!r}.")
