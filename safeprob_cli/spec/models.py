"""The shapes of a spec: the one list of its keys.

The compiler checks keys against these models, and pydantic turns them into the JSON Schema. They are TypedDicts
so that a check need not import pydantic, which would double its start-up time.
"""

from typing import Literal, Required

from typing_extensions import TypeAliasType, TypedDict

Text = TypeAliasType("Text", str | float | bool | None)
"""An editor's parser converts labels such as `1`, `yes` and `null`; safeprob reads them as typed."""
Number = TypeAliasType("Number", str | float)
Names = TypeAliasType("Names", Text | list[Text])
Chance = TypeAliasType("Chance", Number | list[Number])
Event = TypeAliasType("Event", "Text | list[Event] | dict[str, Event]")
Table = TypeAliasType("Table", "dict[str, Chance | Table]")
ScoringRule = Literal["log", "brier", "zero-one"]


class MarginalWeights(TypedDict):
    weights: Table
    """Counts or odds, which are rescaled."""


class MarginalProbabilities(TypedDict):
    probabilities: Table
    """The plain table, for labels that clash with this section's keys."""


class MarginalFile(TypedDict, total=False):
    file: Required[str]
    """CSV, TSV or Parquet, relative to the spec: one row an outcome or a case, one column a variable."""
    weight: Text
    """The column of counts or weights."""
    encoding: str
    """The file's encoding, if it is not UTF-8."""


class MarginalNetwork(TypedDict):
    network: str
    """A Bayes net in BIF. `outcomes` lists the nodes to keep."""


class Message(TypedDict, total=False):
    when: Event
    """The outcomes of which the message is true."""
    reveal: Names
    """The variables whose values come with it."""


class Rule(TypedDict, total=False):
    when: Event
    """Where the rule applies; everywhere if left out."""
    choose: Required[dict[str, Chance]]
    """A chance or a range for some options; the others share the rest freely."""


class TaskSelector(TypedDict, total=False):
    depends_on: Names
    """Outcomes that agree on these have equal chances; [] is a blind choice."""
    rules: list[Rule]
    """The first rule whose `when` holds applies."""


class MessageSelector(TaskSelector, total=False):
    bias: Number
    """Given any report, true odds are within this factor of the marginal's. 1 is coarsening at random."""


class Predict(TypedDict):
    predict: Names
    """The variables to predict jointly."""


class Coarsen(TypedDict):
    coarsen: dict[str, Names]
    """Groups of messages or reports that are not told apart."""


class Keep(TypedDict):
    keep: Names
    """Use only what the report says of these variables."""


class PretendRules(TypedDict):
    rules: list[Rule]


class Pretend(TypedDict):
    pretend: Literal["uniform"] | list[Rule] | PretendRules
    """Apply Bayes' rule as if this were the message selector."""


class Lookup(TypedDict, total=False):
    table: Required[dict[str, Table]]
    """A prediction for each report."""
    task: Text
    """The one task whose values the table is over; else it is over outcomes."""


class Robust(TypedDict):
    robust: ScoringRule
    """The update whose worst expected loss is least."""


Column = TypedDict(
    "Column",
    {
        "name": Text,
        "codes": dict[str, Names],
        "bins": dict[str, list[Number]],
        "from": Text,
        "to": Text,
        "closed": Literal["left", "right", "both"],
    },
    total=False,
)


class Sampling(TypedDict, total=False):
    smoothing: Number
    """Complete cases added to every outcome, for the reference only."""
    confidence: Number
    """Widen each claim's bounds for sampling error at this level, and gate on those."""


class ObservedCounts(Sampling):
    counts: dict[str, Number]
    """How often each report was seen."""


class ObservedFile(MarginalFile, Sampling, total=False):
    where: dict[str, Names]
    """Keep only the rows with one of these values in each of these columns."""
    missing: Names
    """Cells that mean a missing value, beside the empty cell and NA."""
    columns: dict[str, Column]
    """How to read a variable that is not simply the column of its name."""


class Assumption(TypedDict, total=False):
    event: Event
    """The probability of this event."""
    mean: Text
    """The mean of this variable's numeric labels."""
    given: Event
    """Condition on this event."""
    versus: Event
    """Subtract the same quantity, given this event in place of `given`."""
    times: Number
    """Multiply what `versus` subtracts by this."""
    equals: Number
    at_least: Number
    at_most: Number


class Claim(Assumption, total=False):
    above: Number
    below: Number


class Decision(TypedDict, total=False):
    loss: ScoringRule | dict[str, Table]
    """A scoring rule, or a full table for each action."""
    utility: dict[str, Table]
    """A full table for each action."""
    over: Names
    """The tables' variables, which may include `message`."""
    task: Text
    """The task that a scoring rule scores."""
    odds: Table
    """Kelly bets, with `loss: log`: what a unit staked on each value returns, the stake included."""
    optimism: Number
    """Hurwicz's weight on the best case."""
    expect: dict[str, Literal["safe", "conservative", "unsafe"]]
    """Gates on the decision safety of updates."""


Expected = Literal["valid", "safe", "unsafe", "calibrated", "right_on_average", "mean_valid", "unbiased", "pivotal"]


class Spec(TypedDict, total=False):
    name: Text
    outcomes: Required[Names | dict[str, Names]]
    """A list of labels, or labels for each variable. `1..6` declares integers."""
    derived: dict[str, dict[str, Event]]
    """More variables, each a partition of the outcomes."""
    marginal: (
        Literal["uniform", "unknown"] | MarginalWeights | MarginalProbabilities | MarginalFile | MarginalNetwork | Table
    )
    """The distribution of the outcome."""
    messages: dict[str, Message | Event]
    """What can be said, and of which outcomes it is true."""
    message_selector: Literal["unknown"] | MessageSelector
    """What is known of how a message is chosen."""
    tasks: dict[str, Predict | Event]
    """What must be predicted: a variable, several, or an event."""
    task_selector: Literal["fixed", "unknown"] | TaskSelector
    """What is known of how a task is chosen."""
    updates: dict[str, Coarsen | Keep | Pretend | Lookup | Robust]
    """Updates to check beside `naive` and `marginal`."""
    observed: ObservedCounts | ObservedFile
    """How often each report was seen."""
    assume: list[Assumption]
    """Statements that cut the credal set down."""
    claims: dict[str, Claim]
    """Statements to answer with their lower and upper value."""
    decisions: dict[str, Decision]
    """Decision problems for `safeprob decide`."""
    tolerance: Number
    """The largest gap at which an update still counts as right."""
    expect: dict[str, Expected | dict[str, Expected]]
    """Gates: a verdict or a level for an update, or for each of its tasks."""


class BinomialModel(TypedDict):
    binomial: Number
    """The number of trials."""


class Sample(TypedDict):
    n: Number
    sd: Number


class NormalModel(TypedDict):
    normal: Sample
    """The mean of n draws with known standard deviation."""


class BetaPrior(TypedDict):
    beta: list[Number]


class Hypothesis(TypedDict, total=False):
    inside: list[Number]
    outside: list[Number]


class Inference(TypedDict, total=False):
    model: Required[BinomialModel | NormalModel]
    data: Number
    """The number of successes, or the sample mean."""
    methods: list[Literal["jeffreys", "laplace", "fiducial", "clopper-pearson", "possibility"] | BetaPrior]
    level: Number
    """The level of intervals and of belief; 0.95 if left out."""
    hypothesis: Hypothesis
    loss: Literal["squared", "absolute", "weighted-squared"]


class InferenceGates(TypedDict, total=False):
    coverage: Literal["safe", "unsafe"]
    hypothesis: Literal["safe", "unsafe"]


class InferenceSpec(TypedDict, total=False):
    name: Text
    inference: Required[Inference]
    """A statistical model, and the methods to judge on it."""
    expect: dict[str, Literal["safe", "unsafe"] | InferenceGates]
    """Gates for each method."""
