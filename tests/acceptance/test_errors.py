"""Bad specs: exit 2, with the place, the cause and a hint."""

import pytest

from tests.support.running import MONTY, answer, invoke, run

HEAD = "outcomes: [a, b]\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))

CASES = [
    ("", "1:1", "empty"),
    ("```yaml\n" + MONTY + "```", "1:1", "Markdown"),
    ("- a", "1:1", "expected a mapping"),
    (HEAD, "1:1", "'marginal' is missing"),
    (HEAD + "marginl: uniform", "2:1", "did you mean 'marginal'?"),
    (HEAD + "marginal: {a: 1, b: 2}", "2:11", "sum to 3, not 1"),
    (HEAD + "marginal: {a: 1, b: 2}", "2:11", "weights"),
    (HEAD + "marginal: {a: 0,5, b: 0,5}", "2:15", "decimal comma"),
    (HEAD + "marginal:\n  a: 0,5\n  b: 0.5", "3:6", "decimal comma"),
    (HEAD + "marginal: {a: -1, b: 2}", "2:15", "at least 0"),
    (HEAD + "marginal: {a: 1/0, b: 1}", "2:15", "divides by zero"),
    (HEAD + "marginal: {a: nan, b: 1}", "2:15", "not a number"),
    (HEAD + "marginal: {a: 1/2, A: 1/2}", "2:20", "listed twice"),
    (HEAD + "marginal: {a: [0.1, 0.2], b: 0.5}", "2:11", "never to 1"),
    (HEAD + "marginal: {weights: {a: 0}}", "2:21", "all 0"),
    (HEAD + "marginal: uniform\nmarginal: uniform", "3:1", "duplicate key"),
    (HEAD + "marginal: uniform\nmessages:\n  m: [a]", "3:1", "no message is true of the outcome 'b'"),
    (HEAD + "marginal: uniform\nmessages:\n  m: a, b", "4:6", "[brackets]"),
    (HEAD + "marginal: uniform\nmessages:\n\tm: [a]", "4:1", "not tabs"),
    (HEAD + "marginal: uniform\nmessages: {m: [a, b}", "3:20", "opened on line 3"),
    (HEAD + "marginal: uniform\n---\nname: x", "3:1", "second YAML document"),
    (HEAD + "marginal: !!python/object:os.system x", "2:11", "tags"),
    ("outcomes: [a, a]\nmarginal: uniform", "1:15", "declared twice"),
    ("outcomes: {task: [a]}\nmarginal: uniform", "1:12", "reserved"),
    ("outcomes: [ab, AB]\nmarginal: {Ab: 1}", "2:12", "could be 'ab' or 'AB'"),
    (MONTY + "tasks: {t: {outcome: a, Outcome: b}}", "6:25", "listed twice"),
    (MONTY + "inference: {}", "6:1", "cannot stand beside"),
    ("inferenc: {model: {binomial: 3}}", "1:1", "did you mean 'inference'?"),
    ("outcomes: [file, b]\nmarginal: {file: 1/2, b: 1/2}", "2:12", "`probabilities`"),
    ("outcomes: 1..4000000\nmarginal: uniform\nmessages: {a: {}, b: {}, c: {}, d: {}, e: {}}", "3:40", "limit"),
    (MONTY + "tasks: {t: a}", "6:12", "write [a]"),
    (MONTY + "tasks: {t: [c..a]}", "6:13", "declared order"),
    (MONTY + "tasks: {t: {task: t}}", "6:13", "not yet decided"),
    (MONTY + "derived: {d: {x: [a, b], y: [b, c]}}", "6:29", "'b' is both 'x' and 'y'"),
    (MONTY + "derived: {d: {x: [a]}}", "6:11", "no label for the outcome 'b' and 1 more"),
    (
        MONTY + "message_selector: {rules: [{choose: {opens c: 1/2}}]}",
        "6:28",
        "'opens c' is not true of the outcome 'c'",
    ),
    (MONTY + "message_selector: {rules: [{when: b, choose: {opens c: [0, 0.9]}}]}", "6:28", "at most 9/10"),
    (MONTY + "message_selector: {rules: [{when: a, choose: {opens c: 0.6, opens b: 0.6}}]}", "6:46", "at least 6/5"),
    (MONTY + "message_selector: {rules: [{when: a, choose: {opens c: 80}}]}", "6:56", "write 80%"),
    (MONTY + "message_selector: {depends_on: []}", "6:20", "true of them all"),
    (MONTY + "message_selector: {bias: 0.5}", "6:26", "at least 1"),
    (HEAD + "marginal: unknown\nmessage_selector: {bias: 2}", "3:20", "needs a known marginal"),
    (HEAD + "marginal: unknown\nmessage_selector: {depends_on: []}", "3:20", "not linear"),
    (MONTY + "updates: {naive: {keep: []}}", "6:11", "always checked"),
    (MONTY + "updates: {u: {coarsen: {g: [opens c], h: [opens c]}}}", "6:43", "already in the group 'g'"),
    (MONTY + "updates: {u: {table: {opens c: {a: 0.5}}}}", "6:32", "sum to 1/2"),
    (MONTY + "updates: {u: {pretend: [{when: a, choose: {opens c: [0, 1]}}]}}", "6:53", "not a range"),
    (MONTY + "expect: {naiv: safe}", "6:10", "did you mean 'naive'?"),
    (MONTY + "expect: {naive: saef}", "6:17", "did you mean 'safe'?"),
    (MONTY + "expect: {naive: unbiased}", "6:17", "values are numbers"),
    (MONTY + "tolerance: 1", "6:12", "every update"),
    (MONTY + "claims: {c: {event: a, at_most: 5}}", "6:33", "write 5%"),
    (MONTY + "claims: {c: {mean: outcome}}", "6:20", "numeric labels"),
    (MONTY + "assume: [{event: a, above: 0}]", "6:21", "claims only"),
    (MONTY + "assume: [{event: {task: outcome}, equals: 1}]", "6:10", "not linear"),
    (MONTY + "assume: [{event: a, given: {message: opens c}, versus: {}, equals: 0}]", "6:28", "not fixed"),
    (MONTY + "observed: {counts: {opens c: 0.5, opens b: 0.5}, confidence: 0.95}", "6:62", "needs counts"),
    (
        MONTY + "tasks: {s: [a], t: [b]}\ntask_selector: {rules: [{choose: {s: 1}}]}\nexpect: {naive: {t: safe}}",
        "8:18",
        "would test nothing",
    ),
    ("outcomes: 1..99999999999999999999\nmarginal: uniform", "1:11", "the limit is 4,194,304"),
    ("outcomes: {a: 1..3000, b: 1..3000}\nmarginal: uniform", "1:11", "9,000,000 outcomes"),
    (HEAD + "marginal: {a: 1e-5000000, b: 1}", "2:15", "exponent"),
    (HEAD + "marginal: {a: " + "1" * 2000 + "}", "2:15", "characters"),
    ("outcomes: " + "[" * 500, "1:74", "nest"),
    (BOMB, "14:18", "aliases"),
    ("outcomes: &a [*a]", "1:15", "anchor"),
]


@pytest.mark.parametrize(("spec", "place", "words"), CASES, ids=[f"{n}-{case[2]}" for n, case in enumerate(CASES)])
def test_fault(spec, place, words):
    entry = answer(spec)
    error = entry["errors"][0]
    assert (entry["exit"], entry["passed"], f"{error['line']}:{error['column']}") == (2, False, place)
    assert words in f"{error['message']} {error['hint']}"


def test_an_error_shows_its_line():
    result = run(MONTY.replace("[a, c]", "[a, c, cc]"))
    assert result.stdout == ""
    assert result.stderr == (
        "-:5:19: error: unknown outcome 'cc'\n"
        "  5 |   opens b: [a, c, cc]\n"
        "    |                   ^\n"
        "  hint: did you mean 'c'?\n"
    )


def test_independent_errors_come_at_once_and_dependent_ones_not_at_all():
    entry = answer("""\
        outcomes: [a, b, c]
        marginal: {a: x, b: y}
        messages: {m: [d], n: [e]}
        tasks: {t: [f]}
        tolerence: 0
        updates: {u: {coarsen: {g: [m]}}}
        expect: {u: {t: save}}
    """)
    assert [error["line"] for error in entry["errors"]] == [2, 2, 3, 3, 4, 5, 7]


def test_bytes_that_are_not_utf8(tmp_path):
    spec = tmp_path / "latin.yaml"
    spec.write_bytes((MONTY + "name: caf\N{LATIN SMALL LETTER E WITH ACUTE} au lait").encode("latin-1"))
    result = invoke("check", spec)
    assert (result.exit_code, f"{spec}:6:" in result.stderr, "UTF-8" in result.stderr) == (2, True, True)


def test_a_fault_in_an_override_is_blamed_on_it():
    assert run(MONTY, "--set", "tolerance=lots").stderr.startswith(
        "--set tolerance=lots: error: 'lots' is not a number"
    )
