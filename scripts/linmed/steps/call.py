"""The adaptive caller's calls and regions."""

from linmed.estimate.caller import call_shared, caveats
from linmed.estimate.carriers import sample_states
from linmed.estimate.regions import shared_regions
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    cohort, min_share = job.cohort(), job.settings["min_share"]
    calls = call_shared(cohort, min_share=min_share, fdr=job.settings["fdr"], threads=job.threads)
    job.publish("calls", calls)
    regions = shared_regions(calls)
    job.save("shared_regions", regions)
    job.save("states", sample_states(cohort, regions))
    for sentence in caveats(cohort.samples.height, min_share):
        job.note(sentence)
