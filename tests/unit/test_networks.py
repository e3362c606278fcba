"""The BIF reader and variable elimination, on invented networks."""

import math
import random
import re
from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import pytest

from safeprob_cli.data.networks.bif import Node, read_network
from safeprob_cli.data.networks.elimination import joint_weights
from safeprob_cli.errors import InputError

GARDEN = """network garden { }
variable rain { type discrete [2] { yes, no }; }
variable hose { type discrete [3] { off, <5, 5+ }; }
variable wet { type discrete [2] { yes, no }; }
probability (rain) { table 0.2, 0.8; }
probability (hose | rain) {
  (no) 0.5, 0.3, 0.2;
  (yes) 0.9, 0.1, 0.0;
}
probability (wet | rain, hose) {
  (no, off) 0.0, 1.0;
  default 0.75, 0.25;
}
"""
OLD_STYLE = """\ufeff/* Two lines
of comment */ Network "A garden" { property "a; b" = http://x ; }
probability ( "wet" "rain" "hose" ) { // the first state, then the second
  table .75 .75 .75 0 .75 .75   .25 .25 .25 1 .25 2.5e-1 ; property it's 5" wide;
}
variable "rain" { property position = (1, 2); type discrete[2] { "yes" "no" }; }
variable "hose" { type discrete[3] { "off" "<5" "5+" }; property x; }
variable "wet" { type discrete[2] { "yes" "no" }; }
probability ( "rain" ) { table 0.2 0.8 ; }
probability ( "hose" "rain" ) { ( "yes" ) 0.9 0.1 0; default 0.5 0.3 0.2; }
""".replace("\n", "\r\n")


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "net.bif").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_network(tmp_path / "net.bif", ("marginal", "network"))

    return read


def test_a_small_network(read):
    network = read(GARDEN)
    assert network[1].states == ("off", "<5", "5+")
    assert joint_weights(network, [2]).tolist() == [9, 11]
    assert joint_weights(network, [2, 0]).tolist() == [3, 6, 1, 10]
    assert read(OLD_STYLE) == network


@pytest.mark.parametrize("third", ["0.333", "0.3333333", "0.33333334"])
def test_print_rounding_is_rescaled(read, third):
    network = read(GARDEN.replace("0.5, 0.3, 0.2", ", ".join([third] * 3)))
    assert network[1].table[1] == (Fraction(1, 3),) * 3


@pytest.mark.parametrize(
    ("old", "new", "line", "column", "cause"),
    [
        ("0.5, 0.3", "0.5, 0.29", 7, 3, "sum to 99/100"),
        ("0.2, 0.8", "0.0001, 0.999", 5, 28, "sum to"),
        ("0.2, 0.8", "-0.2, 1.2", 5, 28, "not a probability"),
        ("0.2, 0.8", "1e-9999999, 1", 5, 28, "not a probability"),
        ("0.2, 0.8", "0,2, 0,8", 5, 22, "expected 2 probabilities, not 4"),
        ("(no) 0.5", "(maybe) 0.5", 7, 4, "unknown state"),
        ("(no) 0.5", "(yes) 0.5", 8, 3, "repeats"),
        ("(no, off)", "(no)", 11, 3, "a state for each parent"),
        ("default 0.75, 0.25;", "", 10, 14, "no row for ('yes', 'off')"),
        ("(rain) { table", "(rain | wet) { default", 5, 14, "cycle"),
        ("hose | rain", "hose | snow", 6, 21, "unknown variable"),
        ("hose | rain", "hose | hose", 6, 14, "twice"),
        ("(hose | rain)", "(rain)", 6, 14, "second probability block"),
        ("probability (rain) { table 0.2, 0.8; }", "", 2, 10, "no probability block"),
        ("variable wet", "variable rain", 4, 10, "declared twice"),
        ("[3]", "[4]", 3, 32, "lists 3"),
        ("0.2, 0.8;", "0.2, 0.8", 5, 37, "expected ';'"),
        ("variable wet", "/* wet", 4, 1, "comment never ends"),
        ("variable wet", 'variable "wet', 4, 10, "quote never ends"),
        ("garden", "jardín", 1, 13, "UTF-8"),
    ],
)
def test_faults_have_their_place(read, old, new, line, column, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as caught:
        read(GARDEN.replace(old, new).encode("latin-1"))
    assert (caught.value.faults[0].line, caught.value.faults[0].column) == (line, column)


def test_a_missing_file_is_a_fault_in_the_spec(tmp_path):
    with pytest.raises(InputError) as caught:
        read_network(tmp_path / "none.bif", ("marginal", "network"))
    assert caught.value.faults[0].path == ("marginal", "network")


def test_a_default_row_cannot_stand_for_a_vast_table(read):
    names = [f"v{index}" for index in range(60)]
    text = "".join(f"variable {name} {{ type discrete [2] {{a, b}}; }}" for name in names)
    with pytest.raises(InputError, match="at most"):
        read(f"{text} probability ({' '.join(names)}) {{ default 1, 0; }}")


def test_fuzzed_files_give_a_network_or_an_input_error(read):
    noise = random.Random(3)
    accepted = 0
    for _ in range(800):
        pieces = re.findall(r"[\w.]+|.", noise.choice([GARDEN, OLD_STYLE]), re.DOTALL)
        for _ in range(noise.randrange(1, 4)):
            extra = noise.choice([pieces, ["", "\0", "²", "1/0", '""', "9" * 5000]])
            pieces[noise.randrange(len(pieces))] = noise.choice(extra)
        try:
            network = read("".join(pieces))
        except InputError as error:
            assert error.faults[0].line >= 1
        else:
            assert_exact(network, range(len(network)))
            accepted += 1
    assert accepted > 10


def random_network(noise):
    order = noise.sample(range(count := noise.randrange(1, 8)), count)
    sizes = [noise.choice([1, 2, 2, 3]) for _ in order]
    top = noise.choice([3, 1000, 10**20])
    nodes = {}
    for at, index in enumerate(order):
        parents = tuple(noise.sample(order[:at], min(at, noise.randrange(4))))
        rows = [
            [noise.randrange(top) + (state == 0) for state in range(sizes[index])]
            for _ in range(math.prod(sizes[parent] for parent in parents))
        ]
        table = tuple(tuple(Fraction(entry, sum(row)) for entry in row) for row in rows)
        nodes[index] = Node(f"v{index}", tuple("abc"[: sizes[index]]), parents, table)
    return [nodes[index] for index in range(count)]


def assert_exact(network, keep):
    """Compare with the sum over every assignment."""
    joint = Counter()
    for states in product(*(range(len(node.states)) for node in network)):
        chance = 1
        for node, state in zip(network, states, strict=True):
            row = 0
            for parent in node.parents:
                row = row * len(network[parent].states) + states[parent]
            chance *= node.table[row][state]
        joint[tuple(states[index] for index in keep)] += chance
    weights = joint_weights(network, keep).tolist()
    assert math.gcd(*weights) == 1
    assert [Fraction(weight, sum(weights)) for weight in weights] == [joint[key] for key in sorted(joint)]


def test_elimination_agrees_with_enumeration():
    noise = random.Random(4)
    for _ in range(200):
        network = random_network(noise)
        count = len(network)
        assert_exact(network, noise.sample(range(count), noise.randrange(1, count + 1)))


def coin(*parents):
    rows = [(Fraction(1 + row, 9), Fraction(8 - row, 9)) for row in range(2 ** len(parents))]
    return Node("coin", ("a", "b"), parents, tuple(rows))


def test_a_long_chain():
    chance = Fraction(1, 9)
    for _ in range(299):
        chance = (2 - chance) / 9
    first, second = joint_weights([coin(), *map(coin, range(299))], [299]).tolist()
    assert Fraction(first, first + second) == chance


def test_a_dense_network_is_refused_unless_the_dense_part_is_barren():
    nodes = [coin() for _ in range(40)] + [coin(*pair) for pair in combinations(range(40), 2)]
    nodes.append(coin(40))
    for index in range(41, len(nodes) - 1):
        nodes.append(coin(index, len(nodes) - 1))
    network = nodes
    assert joint_weights(network, [0]).tolist() == [1, 8]
    for keep in ([len(nodes) - 1], range(40)):
        with pytest.raises(InputError, match="needs") as caught:
            joint_weights(network, keep)
        assert caught.value.faults[0].path == ("marginal", "network")
