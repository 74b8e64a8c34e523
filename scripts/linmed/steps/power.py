"""What the cohort could and could not have found."""

import pickle

from linmed.evaluate.power import MOST_SAMPLES, power_analysis
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    cohort = job.cohort()
    settings = {name: job.settings[name] for name in ("min_share", "fdr", "seed")}
    model = pickle.loads(job.path("model.pkl").read_bytes())
    power = power_analysis(cohort, job.table("calls"), **settings, threads=job.threads, model=model)
    job.save("roc/power", power.summary)
    job.save("roc/power_curves", power.curves)
    if cohort.samples.height > MOST_SAMPLES:
        job.note(f"The power analysis is that of {MOST_SAMPLES} of the samples, drawn at random.")
    if cohort.samples["segmented"].all():
        job.note(
            "The samples came as segments, so the power analysis holds only for changes that "
            "their segmentation resolved."
        )
