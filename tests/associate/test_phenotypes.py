import numpy as np
import polars as pl
import pytest

from linmed.associate.phenotypes import check_columns, read_phenotype, read_survival
from linmed.core.errors import InputError

NAN = np.nan


def sheet(**columns):
    cells = {name: text.split("|") for name, text in columns.items()}
    size = len(next(iter(cells.values())))
    return pl.DataFrame({"sample": [f"s{row}" for row in range(size)]} | cells)


@pytest.mark.parametrize(
    ("cells", "classes", "values"),
    [
        ("Yes|no|YES |NA|No", ("No", "YES"), [1, 0, 1, NAN, 0]),
        ("case|control|case|?", ("control", "case"), [1, 0, 1, NAN]),
        ("+|-|-|", ("-", "+"), [1, 0, 0, NAN]),
        ("1.0|0|1|-", ("0", "1"), [1, 0, 1, NAN]),
        ("none|chemo|none|[Not Available]", ("chemo", "none"), [1, 0, 1, NAN]),
        ("G10|G2|G1|G2|G1", ("G1", "G2", "G10"), [2, 1, 0, 1, 0]),
        ("1|2|3|3b|1|2", ("1", "2", "3", "3b"), [0, 1, 2, 3, 0, 1]),
        ("HER2+|HER2-|HER2-", ("HER2-", "HER2+"), [1, 0, 0]),
        ("[+]|[-]|[-]", ("[-]", "[+]"), [1, 0, 0]),
        ("ER positive|ER negative|ND|ER negative", ("ER negative", "ER positive"), [1, 0, NAN, 0]),
        ("mutant|wild-type|Not done|mutant", ("wild-type", "mutant"), [1, 0, NAN, 1]),
        ("Amplified|Non-amplified|Amplified", ("Non-amplified", "Amplified"), [1, 0, 1]),
        ("Luminal|basal|basal", ("basal", "Luminal"), [1, 0, 0]),
        ("ND|RR|ND", ("ND", "RR"), [0, 1, 0]),
        ("1|2|3|n.d.", (), [1, 2, 3, NAN]),
        ("5%|80%|12.5%", (), [5, 80, 12.5]),
        ("1,200|792|31", (), [1200, 792, 31]),
        ("1.200|792|31", (), [1200, 792, 31]),
        ("1,200|792|31,5", (), [1.2, 792, 31.5]),
        ("1,875|2|3,125", (), [1.875, 2, 3.125]),
        ("45,5|61|7e1|[Not Applicable]|-", (), [45.5, 61, 70, NAN, NAN]),
    ],
)
def test_a_column_is_read_as_people_write_it(cells, classes, values):
    found = read_phenotype(sheet(ER_status=cells), "er status")
    assert (found.name, found.classes) == ("ER_status", classes)
    np.testing.assert_array_equal(found.values, values)


@pytest.mark.parametrize("heading", ["censored", "OS_cens", "Alive"])
def test_a_heading_that_may_reverse_the_events_needs_words(heading):
    with pytest.raises(InputError, match="may mean an event or none"):
        read_survival(sheet(t="1|2", **{heading: "yes|no"}), f"t,{heading}")
    found = read_survival(sheet(t="1,200|792", **{heading: "censored|event"}), f"t,{heading}")
    assert (found.values.tolist(), found.event.tolist()) == ([1200, 792], [0, 1])


def test_events_may_be_words():
    found = read_survival(sheet(t="1|2,5|0|4|NA", e="Dead|0:LIVING|TRUE|NA|1"), "t, e")
    np.testing.assert_array_equal(found.values, [1, 2.5, 0, NAN, NAN])
    assert found.event[:3].tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("columns", "asked", "message"),
    [
        ({"x": "a|A|NA"}, ("x", "", ""), "'x': the samples have only the value 'A'"),
        ({"x": "a|a|M\ufffdller"}, ("x", "", ""), "of sample 's2', is not UTF-8"),
        ({"x": "NA|NA"}, ("x", "", ""), "no values"),
        ({"x": "a|b|c|d"}, ("x", "", ""), "4 samples have 4 different words"),
        ({"x": "1|2|3|4|5|6|7|8|9|10|11|>89"}, ("x", "", ""), "'>89', of sample 's11', is not a"),
        ({"x": "a|b|a"}, ("y", "", ""), "no column 'y'; its columns are 'sample' and 'x'"),
        ({"sample": "a|b"}, ("x", "", ""), "Add --samples"),
        ({"sample": "a|a|b|c", "x": "0|1|0|1"}, ("x", "", ""), "replicates of 'a' have different"),
        ({"t": "1|-2|3", "e": "1|1|0"}, ("", "t,e", ""), "'-2', of sample 's1', is a negative"),
        ({"t": "1|2|NA", "e": "0|0|1"}, ("", "t,e", ""), "no sample with a 't' has an event"),
        ({"t": "1|2|3", "e": "1|2|1"}, ("", "t,e", ""), "'2', of sample 's1', is not an event"),
        ({"t": "1|2|3", "e": "1|0|1"}, ("", "t", ""), "as TIME,EVENT"),
        ({"t": "1|2|3", "e": "1|0|1"}, ("t", "t,e", ""), "names two tests"),
        ({"x": "a|a|b|b", "z": "1|2|NA|NA", "w": "1|2|3|4"}, ("", "", "w"), "no test to adjust"),
        ({"x": "a|a|a|b", "z": "1|2|3|NA"}, ("x", "", "z"), "3 samples also have 'z'"),
        ({"x": "a|a|b|b|b", "z": "u|u|v|w|w"}, ("x", "", "z"), "follow from those of 'z'"),
        ({"x": "1|2|3|5", "z": "12|24|36|60"}, ("x", "", "z"), "follow from those of 'z'"),
    ],
)
def test_a_column_that_cannot_be_tested_is_refused(columns, asked, message):
    with pytest.raises(InputError, match=message):
        check_columns(sheet(**columns), *(names.split() for names in asked))
