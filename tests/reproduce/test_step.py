import pytest

from linmed.pipeline.job import Job
from linmed.reproduce.esbn_study import scenario_estimates
from linmed.reproduce.simulation import Simulation
from linmed.steps import reproduce


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """The step after the smallest run there is, on a machine without R."""
    folder = tmp_path_factory.mktemp("reproduce")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folder))
        reproduce.run(job := Job(folder, {"seed": 1, "replicates": 2}, threads=2))
    return job


def test_everything_goes_into_a_folder_that_no_analysis_uses(job):
    assert [path.name for path in job.folder.iterdir()] == ["papers"]
    figures = job.folder / "papers" / "figures"
    assert len(list(figures.glob("*.png"))) == len(list(figures.glob("*.pdf"))) == 8


def test_without_r_only_cbs_is_absent_and_a_note_says_why(job):
    assert set(job.table("papers/example_3")["method"]) == {"linear_median", "adaptive"}
    assert "no CBS results: Rscript is not on the PATH" in job.notes[0]


def test_processes_change_nothing(job):
    alone = scenario_estimates(Simulation(cap=2))
    assert job.table("papers/esbn_scenarios").equals(alone)


def test_a_capped_run_says_so(job):
    assert "more than 2 replicates" in job.notes[1]


def test_the_adaptive_caller_avoids_the_linear_medians_false_positives(job):
    rates = job.table("papers/example_2").filter(n=100, pi=0.2, a=1.5, rate="fp")
    false_positives = dict(rates.select("method", "mean").rows())
    assert false_positives["adaptive"] < 0.1 < 0.4 < false_positives["linear_median"]


def test_the_digest_and_the_summary_put_published_values_beside_ours(job):
    digest = (job.folder / "papers" / "tables.md").read_text(encoding="utf-8")
    assert "| AUC |  |  | 0.8649 [0.8649] | 0.8633 [0.8633] | 0.8734 [0.8734] |" in digest
    assert "18 of 18 for chest depth" in job.summary[0]
