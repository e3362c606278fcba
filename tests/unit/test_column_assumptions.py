"""Variables without a column, derived ones with a column, and rates of recording errors."""

from fractions import Fraction
from pathlib import Path

import pytest

from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import InputError
from tests.support.tables import weights

SPEC = """
outcomes: {ill: [yes, no], age: {range: [0, 99]}}
derived: {adult: {yes: {age: {at_least: 18}}, no: {age: {below: 18}}}}
observed: {file: data.csv, columns: COLUMNS}
claims: {share: {event: {ill: yes}}}
"""


def compiled(folder, columns):
    Path(folder, "data.csv").write_text("ill,age,adult\nyes,30,yes\nno,9,\n")
    return SpecFile("spec", SPEC.replace("COLUMNS", columns).encode(), folder).compile()


def test_an_unobserved_variable_is_all_gaps_and_a_derived_one_may_be_read(tmp_path):
    spec = compiled(tmp_path, "{age: unobserved, adult: {}}")
    assert list(spec.cases.columns) == ["ill", "adult", "age"]
    assert weights(spec.cases) == {(1, 1, "(?, ?)"): 1, (2, 3, "(?, ?)"): 1}
    assert [variable.name for variable in (*spec.named.derived_columns, *spec.named.unobserved)] == ["adult", "age"]


def test_error_rates(tmp_path):
    (rates,) = compiled(tmp_path, "{ill: {errors: {yes: {no: [0.1, 0.3]}}}}").named.errors
    assert rates.chances == {(0, 1): (Fraction(1, 10), Fraction(3, 10))}


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("{ill: test}", "expected `unobserved`"),
        ("{ill: unobserved, age: unobserved}", "nothing to read"),
        ("{adult: unobserved}", "is derived"),
        ("{ill: {}, Ill: unobserved}", "listed twice"),
        ("{age: {errors: {1: {2: 0.1}}}}", "needs labels"),
        ("{ill: {errors: {yes: {maybe: 0.1}}}}", "'maybe'"),
        ("{ill: {errors: {yes: {yes: 0.7, no: [0.4, 1]}}}}", "cannot sum to 1"),
        ("{ill: {errors: {yes: {yes: 0.7, no: [0, 0.2]}}}}", "cannot sum to 1"),
    ],
)
def test_faults_have_their_place(tmp_path, columns, cause):
    with pytest.raises(InputError, match=cause) as caught:
        compiled(tmp_path, columns)
    assert [fault.path[:2] for fault in caught.value.faults] == [("observed", "columns")]
