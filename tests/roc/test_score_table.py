import numpy as np
import polars as pl
import pytest

from linmed.core.errors import InputError
from linmed.roc.score_table import score_table

MARKER = [1, 2, 3, 4, 5, 7, 6, 8, 9, 10, 11, 12]  # one pair of 36 is the wrong way round


def write(folder, labels, scores=MARKER, **others):
    path = folder / "scores.tsv"
    columns = {"marker": scores, "state": labels, **others}
    pl.DataFrame(columns, strict=False).write_csv(path, separator="\t")
    return path


def analyse(path, positive=None, table="summary", **options):
    score_table(path, "marker", "state", positive, path.parent / "out", **options)
    return pl.read_csv(path.parent / "out" / f"{table}.tsv", separator="\t", null_values="NA")


def empirical(*arguments, **options):
    return analyse(*arguments, **options).filter(model="empirical").row(0, named=True)


@pytest.mark.parametrize(
    ("negatives", "positives", "named"),
    [
        (["0", "0.0"], ["1", "1.0"], None),
        (["FALSE", "false"], ["TRUE", "True"], None),
        (["control"] * 2, ["Case", "case "], None),
        (["well"] * 2, ["Ill", "ill"], "ILL"),
        (["2"] * 2, ["1"] * 2, "1"),
    ],
)
def test_labels_as_people_write_them(tmp_path, negatives, positives, named):
    path = write(tmp_path, negatives * 3 + positives * 3)
    assert empirical(path, named)["auc"] == pytest.approx(35 / 36)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("ab" * 6, {}, "'a' and 'b'. Say which is which with --positive"),
        ("12" * 6, {}, "--positive"),
        ("ab" * 6, {"positive": "c"}, "no label 'c'"),
        ("abc" * 4, {"positive": "c"}, "has 3 labels"),
        ("a" * 12, {}, "needs two classes"),
        ("ab" * 6, {"positive": "a", "negative": "A"}, "are both"),
        ("01" * 6, {"versus": "Marker"}, "different columns"),
        ("01" * 6, {"versus": "other"}, "no column 'other'"),
        ("01" * 6, {"partial_fpf": 10}, "--partial-fpf"),
    ],
)
def test_doubt_is_a_message(tmp_path, labels, options, message):
    with pytest.raises(InputError, match=message):
        analyse(write(tmp_path, list(labels)), **options)


def test_an_infinite_score_is_named_by_its_line(tmp_path):
    with pytest.raises(InputError, match="line 3, column 'marker'"):
        analyse(write(tmp_path, list("0011"), [1.0, np.inf, 2.0, 3.0]))


def test_rows_without_a_score_or_a_chosen_class_are_counted(tmp_path):
    path = write(tmp_path, [*"aaabbbbbbcc", None], [None, *MARKER[1:]])
    text = score_table(path, "marker", "state", "c", negative="a")
    assert "(n = 2) against a (n = 2)" in text
    assert text.endswith("these labels: 8.")


def test_a_reversed_score_stays_reversed_unless_asked(tmp_path):
    path = write(tmp_path, list("111111000000"), [1, 2, 3, 4, 5, 6, 11, 12, 13, 14, 15, 16])
    assert empirical(path)["auc"] == 0
    assert "add --lower" in score_table(path, "marker", "state")
    row = empirical(path, lower=True)
    assert (row["auc"], row["threshold"], row["direction"]) == (1, 8.5, "lower")


def test_a_second_score_is_compared_and_leaves_nothing_stale(tmp_path):
    path = write(tmp_path, list("000000111111"), flat=[1] * 12)
    row = analyse(path, table="comparison", versus="flat").row(0, named=True)
    assert (row["difference"], row["se"]) == pytest.approx((35 / 36 - 0.5, 2**0.5 / 36))
    analyse(path)
    assert not (tmp_path / "out" / "comparison.tsv").exists()


@pytest.mark.parametrize("name", ["summary.tsv", "curves.tsv"])
def test_a_file_of_the_users_is_never_replaced(tmp_path, name):
    theirs = tmp_path / "out" / name
    theirs.parent.mkdir()
    theirs.write_text("my notes\n")
    with pytest.raises(InputError, match=f"{name} was not written by linmed"):
        analyse(write(tmp_path, list("01" * 6)))
    assert [path.read_text() for path in theirs.parent.iterdir()] == ["my notes\n"]


@pytest.mark.parametrize(
    ("draw", "lead", "reason"),
    [
        (lambda rng, y: rng.normal(y), "esbn", "describes both groups"),
        (lambda rng, y: rng.normal(6 * y * rng.integers(2, size=200)), "empirical", "stray"),
        (lambda rng, y: rng.integers(3, size=200) + y, "empirical", "tied"),
        (lambda rng, y: rng.normal(20 * y), "empirical", "do not overlap"),
        (lambda rng, y: rng.normal(y) * y, "empirical", "negatives have the same score"),
        (lambda rng, y: rng.random(200) * 1e-200**y, "empirical", "do not overlap"),
    ],
)
def test_the_leading_model_is_named_with_its_reason(tmp_path, draw, lead, reason):
    labels = np.repeat([0, 1], 100)
    summary = analyse(write(tmp_path, labels, draw(np.random.default_rng(1), labels)))
    assert summary.filter("lead")["model"].to_list() == [lead]
    assert reason in summary.filter("lead")["note"].item()
    assert summary.filter(pl.col("auc_se").is_null())["note"].str.contains("Not fitted").all()


def test_tiny_p_values_are_not_taken_for_constant(tmp_path):
    row = empirical(write(tmp_path, [0] * 6 + [1] * 6, [1e-200 * rank for rank in MARKER]))
    assert (row["lead"], row["auc"]) == (True, pytest.approx(35 / 36))
    assert "the negatives differ by less than 1e-60" in row["note"]
