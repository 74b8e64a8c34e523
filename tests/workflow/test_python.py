"""Python and the command line give the same tables."""

import pickle

import pytest
from polars.testing import assert_frame_equal

import linmed
from linmed.core.tables import rounded
from linmed.pipeline.config import DEMO_CONFIG, check_config, read_config
from linmed.read.results import read_result
from running import tables

DEMO = check_config(read_config(DEMO_CONFIG), DEMO_CONFIG.parent)


def assert_as_published(table, path, tolerance=0):
    ours = rounded(table.drop("first", "stop") if "stop" in table else table)
    assert ours.height, path
    published = read_result(path).select(ours.columns)
    assert_frame_equal(ours, published, check_dtypes=False, rel_tol=tolerance, abs_tol=0)


@pytest.mark.parametrize("passed", [lambda t: t, lambda t: t.to_pandas()], ids=["polars", "pandas"])
def test_the_public_functions_give_the_demos_tables(demo, passed):
    cohort = linmed.read_cohort(**DEMO)
    calls, medians = linmed.call_shared(cohort), linmed.linear_median_table(cohort)
    states = passed(linmed.sample_states(cohort, passed(calls)))
    peaks = linmed.focal_peaks(cohort)
    arms = linmed.arm_states(cohort, states)
    by_peak = linmed.peak_states(cohort, passed(peaks), states)
    by_gene = linmed.gene_states(cohort, states)
    burden = linmed.sample_burden(cohort, states, passed(arms))
    regions = passed(linmed.shared_regions(passed(calls), cohort))
    named = passed(linmed.with_names(passed(peaks), cohort.genes, cohort.cytobands))
    asked = {name: DEMO[name] for name in ("phenotype", "survival")}
    tested = by_peak.filter(peaks["flag"].is_null())
    features = map(passed, (burden, arms, tested, by_gene))
    made = {
        "qc": cohort.qc,
        "linear_median": medians,
        "calls": calls,
        "regions": linmed.with_carriers(regions, cohort, states),
        "peaks": linmed.with_carriers(named, cohort, states),
        "arms": linmed.shared_arms(cohort, states=states),
        "arm_states": arms,
        "peak_states": by_peak,
        "gene_states": by_gene,
        "genes": linmed.gene_table(
            cohort, *map(passed, (calls, medians, peaks, by_gene, linmed.gene_log2(cohort)))
        ),
        "burden": burden,
        "associations": linmed.find_associations(cohort, *features, **asked),
        "cooccurrence": linmed.find_cooccurrence(cohort, passed(arms), passed(tested)),
        "roc/power": linmed.power_analysis(cohort, passed(calls)).summary,
    }
    for name, table in made.items():
        assert_as_published(table, demo / f"{name}.tsv")
    assert set(cohort.notes) <= set(linmed.load_results(demo).run["notes"])


def test_the_public_functions_take_the_tables_of_load_results(demo, tmp_path):
    cohort, results = linmed.read_cohort(**DEMO), linmed.load_results(demo)
    calls, states, peaks, arms = map(results.get, ("calls", "sample_states", "peaks", "arm_states"))
    tested = results["peak_states"][peaks["flag"].isna()]
    features = results["burden"], arms, tested, results["gene_states"]
    asked = {name: DEMO[name] for name in ("phenotype", "survival")}
    by_gene = results["linear_median"], peaks, results["gene_states"], results["gene_log2"]
    made = [
        ("regions", linmed.shared_regions(calls, cohort, states)),
        ("regions", linmed.with_carriers(results["regions"], cohort, states)),
        ("peaks", linmed.with_names(peaks, cohort.genes, cohort.cytobands)),
        ("arm_states", linmed.arm_states(cohort, linmed.sample_states(cohort, calls))),
        ("arms", linmed.shared_arms(cohort, states=states)),
        ("peak_states", linmed.peak_states(cohort, peaks, states)),
        ("gene_states", linmed.gene_states(cohort, states)),
        ("genes", linmed.gene_table(cohort, calls, *by_gene)),
        ("burden", linmed.sample_burden(cohort, states, arms)),
        ("cooccurrence", linmed.find_cooccurrence(cohort, arms, tested)),
        ("associations", linmed.find_associations(cohort, *features, **asked)),
        (
            "survival_curves",
            linmed.survival_curves(
                cohort, results["associations"], *features, survival=DEMO["survival"]
            ),
        ),
    ]
    for name, table in made:
        assert_as_published(table, demo / f"{name}.tsv", 1e-4)  # from the files' 7 digits
    linmed.plot_sample(cohort, states, "T01", tmp_path / "T01.svg", "17")
    with pytest.raises(linmed.InputError, match="no sample xT01"):
        linmed.arm_states(cohort, states.assign(sample="x" + states["sample"]))


def test_every_table_of_a_run_loads(demo):
    results = linmed.load_results(demo)
    written = [name for name in results.run["outputs"] if ".tsv" in name or ".seg" in name]
    assert sorted(results) == sorted(name.split(".")[0] for name in written)
    for name, table in results.items():
        if "chrom" in table:
            assert len(results.ranges(name)) == table["chrom"].count()
    assert results["gene_log2"].set_index("gene").loc["ERBB2", "T01":].astype(float).max() > 1


def test_run_returns_the_results(project, finished):
    results = linmed.run(project / "arrays", "out", pi=(0.2, 0.4, 0.6, 0.8, 1), cores=2)
    assert results.run["config"]["out"] == str(project / "out")
    assert results["regions"]["call"].to_list() == ["gain"]
    assert tables(project / "out") == tables(finished / "out")


def test_errors_name_keywords(project):
    with pytest.raises(linmed.InputError, match=r"^`min_share`: 2\.0 is greater"):
        linmed.run("arrays", "out", min_share=2)
    with pytest.raises(linmed.InputError, match="Did you mean `genome`"):
        linmed.read_cohort("arrays", genom="hg19")
    with pytest.raises(linmed.InputError, match="Choose another `out`"):
        linmed.run("out/segments.seg", "out")
    assert pickle.loads(pickle.dumps(linmed.call_shared)) is linmed.call_shared


def test_a_sorted_or_filtered_table_gives_the_same_result_or_an_error(demo):
    cohort, results = linmed.read_cohort(**DEMO), linmed.load_results(demo)
    states = results["sample_states"].sort_values(["chrom", "start"])
    assert_as_published(linmed.arm_states(cohort, states), demo / "arm_states.tsv")
    assert_as_published(linmed.with_carriers(results["peaks"], cohort, states), demo / "peaks.tsv")
    calls = results["calls"]
    tables = [results[name] for name in ("linear_median", "peaks", "gene_states", "gene_log2")]
    for misuse in (
        lambda: linmed.shared_regions(calls.sort_values("q")),
        lambda: linmed.shared_regions(calls[calls["chrom"] == "chr8"], cohort),
        lambda: linmed.sample_states(cohort, calls.sort_values("q")),
        lambda: linmed.gene_table(cohort, calls, *tables[:3], tables[3].sort_values("gene")),
    ):
        with pytest.raises(linmed.InputError, match="sorted or filtered"):
            misuse()
