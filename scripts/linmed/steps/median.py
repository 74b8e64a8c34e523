"""The paper's estimator at every π of the grid."""

from linmed.estimate.linear_median import extreme_probes, linear_median_table
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    table = linear_median_table(job.cohort(), job.settings["pi"], job.threads)
    job.save("linear_median", table)
    job.save("extreme_probes", extreme_probes(table, min(job.settings["pi"])))
