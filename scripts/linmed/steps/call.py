"""The adaptive caller's calls and regions, and each sample's states."""

import pickle

from linmed.estimate.adaptive.model import fit_model
from linmed.estimate.caller import call_shared, caveats
from linmed.estimate.carriers import sample_states, state_intervals
from linmed.estimate.regions import shared_regions
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    cohort, min_share = job.cohort(), job.settings["min_share"]
    model = fit_model(cohort, min_share)
    job.path("model.pkl").write_bytes(pickle.dumps(model))
    fdr, threads = job.settings["fdr"], job.threads
    calls = call_shared(cohort, min_share=min_share, fdr=fdr, threads=threads, model=model)
    job.publish("calls", calls)
    states = sample_states(cohort, calls)
    job.save("shared_regions", shared_regions(calls, cohort, states))
    job.save("states", states)
    job.publish("sample_states", state_intervals(cohort, states))
    for sentence in caveats(cohort.samples.height, min_share):
        job.note(sentence)
