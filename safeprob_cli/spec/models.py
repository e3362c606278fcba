"""The shapes of a spec: the one list of its keys.

The compiler checks keys against these models, and pydantic turns them into the JSON Schema. They are TypedDicts
so that a check need not import pydantic, which would double its start-up time.
"""

from typing import Annotated, Any, Literal, Required

from typing_extensions import TypeAliasType, TypedDict


class Keywords:
    """JSON Schema keywords for what a type cannot say. pydantic calls the hook by its name."""

    def __init__(self, **keywords: Any) -> None:
        self.keywords = keywords

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return handler(schema) | self.keywords


_DECIMAL = r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_NUMERAL = rf"^\s*[-+\u2212]?({_DECIMAL}(\s*/\s*{_DECIMAL})?\s*%?|\.?[iI][nN][fF](inity)?)\s*$"

Text = TypeAliasType("Text", Annotated[Any, Keywords(**{"not": {"type": ["array", "object"]}})])
"""Any scalar: an editor's parser converts `1`, `yes`, `null` and dates, which safeprob reads as typed."""
Number = TypeAliasType("Number", Annotated[str, Keywords(pattern=_NUMERAL)] | float)
Range = TypeAliasType("Range", Annotated[list[Number], Keywords(minItems=2, maxItems=2)])
Names = TypeAliasType("Names", Text | list[Text])
Chance = TypeAliasType("Chance", Number | Range)
_NO_SECTION_KEYS = Keywords(propertyNames={"not": {"enum": ["when", "reveal", "predict"]}})
"""Or else a message or a task with a misspelt key would pass as an event."""
Event = TypeAliasType("Event", "Text | list[Event] | Annotated[dict[str, Event], _NO_SECTION_KEYS]")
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
    """The first rule whose `when` holds applies. Free chance is split evenly."""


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


_From = TypedDict(
    "_From",
    {"from": Annotated[Text, Keywords(description="The column with the low end of an interval.")]},
    total=False,
)


class Column(_From, total=False):
    to: Text
    """The column with the high end of an interval."""
    closed: Literal["left", "right", "both"]
    """Which ends belong to the interval. `from` and `to` need it."""
    name: Text
    """The column's name in the file."""
    codes: dict[str, Event]
    """For each other text that a cell may hold, the labels that it stands for."""
    bins: dict[str, Range]
    """For each label, the numbers with low <= value < high. The top bin also holds its high."""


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
    """The quantity is exactly this."""
    at_least: Number
    """The quantity is this or more."""
    at_most: Number
    """The quantity is this or less."""


class Claim(Assumption, total=False):
    above: Number
    """The quantity is strictly more than this."""
    below: Number
    """The quantity is strictly less than this."""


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
    """The title of the report; the file's stem if left out."""
    outcomes: Required[Names | dict[str, Names]]
    """A list of labels, or labels for each variable. `1..6` declares integers."""
    derived: dict[str, dict[str, Event]] | None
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
    updates: dict[str, Coarsen | Keep | Pretend | Lookup | Robust] | None
    """Updates to check beside `naive` and `marginal`."""
    observed: ObservedCounts | ObservedFile
    """How often each report was seen."""
    assume: list[Assumption] | None
    """Statements that cut the credal set down."""
    claims: dict[str, Claim] | None
    """Statements to answer with their lower and upper value."""
    decisions: dict[str, Decision] | None
    """Decision problems for `safeprob decide`."""
    tolerance: Number
    """The largest gap at which an update still counts as right."""
    expect: dict[str, Expected | dict[str, Expected]] | None
    """Gates: a verdict or a level for an update, or for each of its tasks."""


class BinomialModel(TypedDict):
    binomial: Number
    """The number of trials."""


class Sample(TypedDict):
    n: Number
    """The number of draws."""
    sd: Number
    """The standard deviation of one draw."""


class NormalModel(TypedDict):
    normal: Sample
    """The mean of n draws with known standard deviation."""


class BetaPrior(TypedDict):
    beta: Range
    """The two parameters of a beta prior."""


class Hypothesis(TypedDict, total=False):
    inside: Range
    """The parameter lies in [low, high]."""
    outside: Range
    """The parameter lies outside [low, high]."""


class Inference(TypedDict, total=False):
    model: Required[BinomialModel | NormalModel]
    """How the data arise."""
    data: Number
    """The number of successes, or the sample mean."""
    methods: list[Literal["jeffreys", "laplace", "fiducial", "clopper-pearson", "possibility"] | BetaPrior]
    """The methods to judge; all that fit the model if left out."""
    level: Number
    """The level of intervals and of belief; 0.95 if left out."""
    hypothesis: Hypothesis
    """A set of parameter values, to test for false confidence."""
    loss: Literal["squared", "absolute", "weighted-squared"]
    """The loss that each method's action minimises."""


class InferenceGates(TypedDict, total=False):
    coverage: Literal["safe", "unsafe"]
    """Safe if intervals reach their level at every parameter value."""
    hypothesis: Literal["safe", "unsafe"]
    """Safe if the chance of false confidence is at most 1 - `level`."""


class InferenceSpec(TypedDict, total=False):
    name: Text
    """The title of the report; the file's stem if left out."""
    inference: Required[Inference]
    """A statistical model, and the methods to judge on it."""
    expect: dict[str, Literal["safe", "unsafe"] | InferenceGates]
    """Gates for each method."""
