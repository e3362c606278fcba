"""Assumptions by name, from their keys to their types. All data here are invented."""

import pytest

from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import InputError

VARIABLES = (
    "outcomes: {sex: [f, m], age: [young, old], pay: {range: [0, inf]}}\n"
    "derived: {rich: {yes: {pay: {above: 5}}, no: {pay: {at_most: 5}}}}\n"
)
LABELLED = "outcomes: {sex: [f, m], age: [young, old]}\n"
CLAIM = "claims: {c: {event: {age: old}}}\n"
FILE = "observed: {file: rows.csv}\n"
GRAPH = "missingness: {age: [sex]}\n"
WITH_DATA = VARIABLES + CLAIM + FILE


@pytest.fixture
def compiled(tmp_path):
    (tmp_path / "rows.csv").write_text("sex,age,pay,w\nf,old,3,1\nm,,7,2\nm,young,,1\n")
    return lambda text: SpecFile("spec.yaml", text.encode(), tmp_path).compile()


def names(variables):
    return [variable.name for variable in variables]


def test_a_graph(compiled):
    spec = compiled(WITH_DATA + "missingness: {pay: [pay, rich], Age: [sex, missing Pay], sex: []}")
    found = [(entry.variable.name, names(entry.values), names(entry.gaps)) for entry in spec.named.graph]
    assert found == [("pay", ["pay", "rich"], []), ("age", ["sex"], ["pay"]), ("sex", [], [])]
    assert (spec.data_alone, spec.judges_updates) == (True, False)
    with pytest.raises(InputError) as caught:
        spec.whole_problem()
    assert [fault.path for fault in caught.value.faults] == [("missingness",)]


def test_a_graph_needs_no_data(compiled):
    spec = compiled(VARIABLES + GRAPH + "claims: {c: {mean: pay, complete_cases: unsafe}, d: {mean: pay}}")
    assert (spec.cases, spec.data_alone, len(spec.named.graph)) == (None, False, 1)
    assert [claim.expects_safe_complete_cases for claim in spec.claims] == [False, None]


def test_a_variable_may_start_with_the_word_missing(compiled):
    spec = compiled(
        "outcomes: {teeth: [0, 1], missing teeth: [0, 1]}\nmissingness: {teeth: missing teeth}\n"
        "claims: {c: {mean: teeth}}"
    )
    assert (names(spec.named.graph[0].values), spec.named.graph[0].gaps) == (["missing teeth"], ())


def test_independences_stand_apart_from_linear_assumptions(compiled):
    spec = compiled(WITH_DATA + "assume:\n- {mean: pay, at_most: 9}\n- {independent: [sex, [pay, rich]], given: age}")
    (independence,) = spec.named.independences
    assert [names(part) for part in independence[:3]] == [["sex"], ["pay", "rich"], ["age"]]
    assert (independence.path, [statement.path for statement in spec.assumptions]) == (("assume", 1), [("assume", 0)])


def test_depends_on_beside_data(compiled):
    assert names(compiled(WITH_DATA + "message_selector: {depends_on: sex}").named.pattern.values) == ["sex"]
    assert compiled(WITH_DATA + "message_selector: {depends_on: []}").named.pattern.values == ()


def test_an_empty_graph_assumes_nothing(compiled):
    assert compiled(WITH_DATA + "missingness:").named is None


MISUSES = [
    (WITH_DATA + "missingness: {agee: []}", "agee", "did you mean 'age'?"),
    (WITH_DATA + "missingness: {age: [sex, missing pai]}", 1, "did you mean 'pay'?"),
    (WITH_DATA + "missingness: {age: [sex, Sex]}", 1, "listed twice"),
    (WITH_DATA + "missingness: {age: [], Age: []}", "Age", "listed twice"),
    (WITH_DATA + "missingness: {age: [missing age]}", "age", "missing age depends on missing age"),
    (
        WITH_DATA + "missingness: {age: [missing pay], pay: [missing sex], sex: [missing age]}",
        "age",
        "missing age depends on missing pay, which depends on missing sex, which depends on missing age",
    ),
    (WITH_DATA + "missingness: {rich: []}", "rich", "has no column"),
    (WITH_DATA + "missingness: {age: [missing rich]}", 0, "has no column"),
    (VARIABLES + CLAIM + "missingness: [age]", "missingness", "expected a mapping"),
    (VARIABLES + CLAIM + "misingness: {age: []}", "misingness", "did you mean 'missingness'?"),
    (WITH_DATA + GRAPH + "message_selector: {depends_on: sex}", "depends_on", "keep one"),
    (WITH_DATA + "message_selector: {rules: []}", "rules", "takes only"),
    (WITH_DATA + "assume: [{independent: [sex, age, pay]}]", "independent", "two sides"),
    (WITH_DATA + "assume: [{independant: [sex, age]}]", "independant", "did you mean 'independent'?"),
    (WITH_DATA + "assume: [{independent: [sex, []]}]", 1, "at least one"),
    (WITH_DATA + "assume: [{independent: [sex, age], given: [pay, sex]}]", 1, "two places"),
    (LABELLED + CLAIM + "assume: [{independent: [sex, age]}]", "independent", "needs a data file"),
    (WITH_DATA + "tasks: {t: sex}\nassume: [{independent: [sex, age]}]", "tasks", "beside `independent`"),
    (LABELLED + CLAIM + GRAPH + "marginal: uniform", "marginal", "a marginal cannot"),
    (LABELLED + CLAIM + GRAPH + "observed: {counts: {nothing: 1}}", "counts", "`count` column"),
    (LABELLED + CLAIM + GRAPH + "observed: {file: rows.csv, adjust: []}", "adjust", "cannot stand"),
    (LABELLED + FILE + GRAPH + "claims: {c: {event: {task: outcome}}}", "c", "{missing: variable}"),
    (LABELLED + FILE + GRAPH, "missingness", "there are none"),
    (LABELLED + GRAPH + "claims: {c: {event: {age: old}, above: 0, below: 1}}", "above", "needs data"),
    (LABELLED + "marginal: uniform\nclaims: {c: {event: {}, complete_cases: safe}}", "complete_cases", "data file"),
]


@pytest.mark.parametrize(("text", "key", "words"), MISUSES, ids=[f"{n}-{case[1]}" for n, case in enumerate(MISUSES)])
def test_a_misuse_has_one_error_at_its_key(compiled, text, key, words):
    with pytest.raises(InputError) as caught:
        compiled(text)
    (fault,) = caught.value.faults
    assert fault.path[-1] == key
    assert words in f"{fault.message} {fault.hint}"
