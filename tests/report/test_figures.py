import subprocess
import sys
from dataclasses import replace

import matplotlib
import numpy as np
import polars as pl
import pytest
from PIL import Image

import linmed
from benchmarks.associations import bare_cohort, wide
from benchmarks.report import findings_of
from linmed.associate.associations import find_associations
from linmed.associate.survival import survival_curves
from linmed.core.bundle import RESOURCES
from linmed.core.settings import DEFAULTS
from linmed.report import palette
from linmed.report.figures.genome import cohort_shares, samples_figure
from linmed.report.figures.names import figure_names
from linmed.report.figures.oncoprint import oncoprint_figure
from linmed.report.figures.strip import PIXELS, WIDTH_MM, Strip, paint, rgba, spread
from linmed.report.figures.survival import survival_figure
from linmed.report.figures.write import write_figures
from linmed.report.style import add_axes, journal_style, new_figure, save_figure


@pytest.fixture(scope="module")
def findings(run_folder):
    return findings_of(run_folder)


@pytest.fixture(scope="module")
def strip(findings):
    return Strip.whole(findings.axis, findings.cohort.cytobands)


def test_figures_are_the_same_bytes_whatever_the_users_style(findings, run_folder, tmp_path):
    with matplotlib.rc_context({"savefig.bbox": "tight", "axes.grid": True}):
        write_figures(findings, tmp_path)
    for name in figure_names(findings.config):
        for file in (f"{name}.pdf", f"{name}.png"):
            assert (tmp_path / file).read_bytes() == (run_folder / "figures" / file).read_bytes()


def test_the_genome_figure_is_two_columns_wide_and_shows_a_loss_of_one_probe(run_folder):
    image = Image.open(run_folder / "figures" / "genome.png").convert("RGB")
    assert image.width / image.info["dpi"][0] * 25.4 == pytest.approx(183, abs=0.2)
    blue = np.array(matplotlib.colors.to_rgb(palette.STATES[1])) * 255
    chr3_shares = np.array(image)[: image.height // 2, -image.width // 3 :]
    assert (np.abs(chr3_shares - blue).sum(axis=2) < 60).any(axis=1).sum() > 100


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize(("name", "shown"), [("Проба", True), ("样本", False)])
def test_samples_are_named_unless_the_font_lacks_their_letters(
    findings, strip, tmp_path, name, shown
):
    samples = findings.cohort.samples.with_columns(pl.col("sample").replace("T00", name))
    with journal_style():
        figure = samples_figure(
            replace(findings, cohort=replace(findings.cohort, samples=samples)), strip
        )
        save_figure(figure, tmp_path / "samples")
    assert (name in [text.get_text() for text in figure.axes[0].texts]) == shown


def test_the_landscape_and_the_oncoprint_count_the_planted_carriers(findings, strip):
    shares = cohort_shares(strip, findings.states)
    thirds = {state: shares[state].reshape(3, PIXELS // 3).max(axis=1).tolist() for state in shares}
    assert (thirds[1][:2], thirds[2][1], thirds[-1][:2]) == ([0.6, 0.4], 0.4, [0.15, 0])
    with journal_style():
        texts = [
            [text.get_text() for text in axes.texts] for axes in oncoprint_figure(findings, []).axes
        ]
    assert ["1q gain", "Arms", "60%"] in texts


def test_a_png_holds_what_matplotlib_draws(tmp_path):
    picture = rgba("red", "blue", "#00000000", "green")[[[0, 1, 2], [3, 3, 0]]]
    with journal_style():
        ours, theirs = (new_figure(25.4, 25.4) for _ in "ab")
        paint(add_axes(ours, 0, 0, 25.4, 25.4), picture)
        add_axes(theirs, 0, 0, 25.4, 25.4).imshow(picture, aspect="auto", interpolation="none")
        save_figure(ours, tmp_path / "ours")
        theirs.savefig(tmp_path / "theirs.png")
    images = [Image.open(tmp_path / f"{name}.png") for name in ("ours", "theirs")]
    assert images[0].info["dpi"] == images[1].info["dpi"]
    assert np.array_equal(*(np.array(image)[5:-5, 5:-5] for image in images))


def test_crowded_labels_part_evenly_and_stay_on_the_strip():
    places = spread(np.array([502.0, 100, 500, 501, PIXELS, PIXELS]), 10 * WIDTH_MM / PIXELS)
    assert places == pytest.approx([511, 100, 491, 501, PIXELS - 10, PIXELS])


def test_survival_panels_give_the_numbers_at_risk():
    cohort = bare_cohort(20, time=np.arange(1, 21), event=[1] * 20)
    burden = cohort.samples.select("sample", fraction_altered=0.5)
    gains = np.array([[1, 1, 0] * 3 + [0] * 11])
    tables = burden, wide(cohort, "arm", gains), wide(cohort, "target", gains[:0], call=pl.lit(""))
    tests = find_associations(cohort, *tables, survival="time,event")
    curves = survival_curves(cohort, tests, *tables, survival="time,event")
    with journal_style():
        (axes,) = survival_figure(tests, curves, []).axes
    assert (axes.get_title("left"), axes.get_xticks().tolist()) == ("arm0 gain", [0, 5, 10, 15, 20])
    at_risk = " ".join(text.get_text() for text in axes.texts[2:])
    assert at_risk == "At risk Carriers 6 3 0 0 0 Others 14 13 11 6 1"


def test_the_hazard_ratio_of_a_count_is_for_a_round_amount():
    rng = np.random.default_rng(0)
    cohort = bare_cohort(200, time=rng.random(200), event=[1] * 200)
    counts = rng.integers(900, size=200)
    burden = cohort.samples.select("sample", fraction_altered=0.5, breakpoints=counts)
    none = wide(cohort, "arm", np.empty((0, 200)), call=pl.lit(""), target=pl.lit(""))
    tests = find_associations(cohort, burden, none, none, survival="time,event")
    curves = survival_curves(cohort, tests, burden, none, none, survival="time,event")
    with journal_style():
        line = survival_figure(tests, curves, []).axes[0].texts[1].get_text()
    ratio, low, high = np.power(tests["effect", "effect_low", "effect_high"].row(0), 100)
    assert line.startswith(f"HR {ratio:.2f} ({low:.2f}–{high:.2f}) per 100,")


def test_one_sample_shows_its_profile_and_no_shares(tmp_path):
    matrix = pl.read_csv(
        RESOURCES / "demo" / "log2ratio.tsv.gz", separator="\t", infer_schema=False
    )
    matrix[:, :5].write_csv(tmp_path / "one.tsv", separator="\t")
    linmed.run([tmp_path / "one.tsv"], tmp_path / "out", power=False)
    linmed_plot = [sys.executable, "-m", "linmed", "plot", tmp_path / "out", "--sample=T01"]
    subprocess.run([*linmed_plot, "--out", tmp_path / "T01.png"], check=True)
    drawn = (tmp_path / "out" / "figures" / "genome.png").read_bytes()
    assert drawn == (tmp_path / "T01.png").read_bytes()


def test_any_column_names_give_files_of_their_own():
    columns = {"phenotype": ["../a", "?A", "{x}"], "survival": ["os days, dead"]}
    assert list(figure_names(DEFAULTS | columns))[-4:] == [
        "classes__a",
        "classes__A_",
        "classes__x_",
        "survival_os_days",
    ]


def test_a_bare_run_still_gets_every_figure(findings, tmp_path):
    bare = ("states", "peaks", "peak_states", "arm_states", "roc_curves", "power")
    bare += ("associations", "survival_curves")
    emptied = {name: getattr(findings, name).clear() for name in bare}
    unmeasured = findings.linear_median.with_columns(pl.col("median") * None)
    cohort = replace(findings.cohort, cytobands=findings.cohort.cytobands.clear())
    write_figures(replace(findings, cohort=cohort, linear_median=unmeasured, **emptied), tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == set(figure_names(findings.config))
