"""What the cohort could and could not have found."""

from linmed.evaluate.power import power_analysis
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    cohort = job.cohort()
    settings = {name: job.settings[name] for name in ("min_share", "fdr", "seed")}
    power = power_analysis(cohort, job.table("calls"), **settings, threads=job.threads)
    job.publish("roc/power", power.summary)
    job.publish("roc/power_curves", power.curves)
    if cohort.samples["segmented"].all():
        job.note(
            "The samples came as segments, so the power analysis holds only for changes that "
            "their segmentation resolved."
        )
