"""The adaptive caller's calls, each sample's states, and the regions and arms that they make."""

import pickle

from linmed.annotate.names import with_names
from linmed.core.states import sample_columns
from linmed.estimate.adaptive.model import fit_model
from linmed.estimate.arms import arm_shares, arm_states
from linmed.estimate.caller import call_shared, caveats
from linmed.estimate.carriers import (
    region_states,
    sample_states,
    state_intervals,
    with_region_carriers,
)
from linmed.estimate.regions import shared_regions
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    cohort, min_share = job.cohort(), job.settings["min_share"]
    model = fit_model(cohort, min_share)
    job.path("model.pkl").write_bytes(pickle.dumps(model))
    fdr, threads = job.settings["fdr"], job.threads
    calls = call_shared(cohort, min_share=min_share, fdr=fdr, threads=threads, model=model)
    job.save("calls", calls)
    states = sample_states(cohort, calls)
    job.save("states", states)
    job.save("sample_states", state_intervals(cohort, states))
    job.notes += caveats(cohort.samples.height, min_share)

    regions = with_names(shared_regions(calls, cohort, states), cohort.genes, cohort.cytobands)
    job.save("regions", with_region_carriers(regions, cohort, states).drop("first", "stop"))
    found = region_states(regions, cohort, states)
    job.save("region_states", sample_columns(regions["chrom", "start", "end"], found, cohort))

    arms = arm_states(cohort, states)
    job.save("arm_states", arms)
    job.save("arms", arm_shares(arms, fdr))
