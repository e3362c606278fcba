"""What a column's name or variable label suggests about the rows. `questions` then looks at its cells."""

import re
from enum import Enum, auto

from safeprob_cli.labels import fold


class Role(Enum):
    COUNT = auto()
    PERHAPS_COUNT = auto()
    """A name such as `total`, which means a count only in a table with a row for each combination."""
    WEIGHT = auto()
    PERHAPS_WEIGHT = auto()
    """A bare `weight`, which may be in kilograms."""
    REPLICATE = auto()
    STRATUM = auto()
    SAMPLING_UNIT = auto()
    IDENTIFIER = auto()
    CENSORED = auto()
    EVENT_SEEN = auto()
    """A name such as `status`, which marks censoring only beside a time."""
    CUT_OFF = auto()
    """A name such as `timed_out`, which does so where it is set."""
    IMPUTED = auto()


_WEIGHT = r"(weights?|weighting|wt|wgt|wght|gewicht(ung)?|poids|peso|pond(eration)?)"
_OF_SURVEYS = (
    r"(sampl(e|ing)|sam|survey|svy|case|design|final|fin|fnl|person|per|household|hh|asec|pop(ulation)?|analy(sis|tic)"
    r"|post ?strat\w*|psp|rak(ed|ing)|calibrated|norm\w*|freq(uency)?|prob(ability)?|importance|llcp|an|[pfd])"
)
_RESAMPLING = r"(rep(licate)?|brr|jk|jack(knife)?|boot(strap)?|bs|sdr|fay)"
_CASES = (
    r"(obs(ervations)?|respon(ses|dents)|cases|people|persons|patients|subjects|participants|students|records|rows)"
)
_UNITS = (
    r"(respondent|subject|participant|patient|person|individual|user|customer|household|family|school|pupil|student"
    r"|animal|query|item|u?subj|hh)"
)
_GROUPINGS = (
    r"(study|site|arm|group|treatment|variant|experiment|run|model|version|class|label|category|type|status|country"
    r"|region|state|language|visit|wave|param)"
)
"""An identifier of one of these names a fixed group, and not something that was drawn."""

_ROLES = {
    Role.REPLICATE: rf"((.* )?{_RESAMPLING} ?(w|{_WEIGHT})p?|.*{_WEIGHT}.*{_RESAMPLING}|wtmrep|brr|jk|p?wgtp|.*rwt)"
    r" ?\d+",
    Role.COUNT: rf"n|counts?|cnt|freq(uency)?|cases|people|patients|respondents|(n|num|number|count) ?(of )?{_CASES}"
    rf"|no of {_CASES}|count of .*|count star|row count|occurrences|anzahl|häufigkeit|effectif|aantal|frecuencia",
    Role.WEIGHT: rf"({_OF_SURVEYS} ?)+{_WEIGHT}( ?\d+)?|{_WEIGHT}( ?{_OF_SURVEYS})+|wt(int|mec|saf|dr|ss|fa)\w*( .)?"
    r"|p?wgtp|(?!b)\w+wgt|w fstuwt|ipt?w|.*\b(sampl(e|ing)|survey|design|final|stratification|interview) weights?\b.*"
    r"|(expansion|grossing|raising) factor",
    Role.PERHAPS_WEIGHT: rf"p?w|((base|adj|adjusted) )?{_WEIGHT}( ?(w|wave ?)?\d+)?",
    Role.STRATUM: r"(\w+ )?\w*strat(a|um)\w*( id)?|sdmvstra|ststr",
    Role.SAMPLING_UNIT: r"(\w+ )?(\w*psu|cluster)( ?(id|number))?|.*(primary sampling unit|pseudo psu).*",
    Role.IDENTIFIER: rf"(?!(.* )?{_GROUPINGS} id)(.* )?(id|uuid|identifier)|id (?!{_GROUPINGS}).*|p ?id|seqn|serial"
    rf"|(case|session|pat|pt|resp|prompt|question|doc|task|device|account|client)id|mrn"
    rf"|{_UNITS}( ?(id|no|nr|num|number|key|code|name))?|e ?mail",
    Role.CENSORED: r"(.* )?(cnsr|cens|censor(ed|ing)?)( (flag|indicator|status))?",
    Role.EVENT_SEEN: r"(.* )?(status|event|dead|death|died|observed)|fustat|churn(ed)?|relapsed?|delta|e|os|[pdr]fs",
    Role.CUT_OFF: r"(.* )?(timed ?out|time ?out|ongoing)|still \w+",
    Role.IMPUTED: r"dtype|imp|(.* )?(imputed|imputation|locf|imp flag|carried forward)( .*)?",
    Role.PERHAPS_COUNT: rf"total|num(ber)?|votes|answers|users|children|{_CASES}|pop(ulation)?|size|qty|quantity|anteil"
    r"|%|pct|per ?cent(age)?|share|prop(ortion)?|(n|num|number) .*|.* count",
}
_ROW_NAME = re.compile(
    r"(row ?)?(id|names?)|row|nr|index|case|unnamed [0-9]+|.* e ?mail|(.* )?phone|(response|record)id"
)
_NUMBERED_WEIGHT = re.compile(rf"({_OF_SURVEYS} ?)*(w|{_WEIGHT}) ?\d+")
_MEASURED = re.compile(r"\b(height|ht|h|bmi|length|waist|kgs?|kilo\w*|grams?|lbs?|pounds|body|birth)\b")
_TIME = re.compile(
    r"^t$|\b(aval|\w*time|surv\w*|duration|latency|elapsed|tenure|follow ?up|os|pfs|days?|weeks?|months?|years)\b"
)
_VISIT = re.compile(r"\b(a?visit\w*|week|month|wave|time ?point|time|period|occasion|cycle|round|follow ?up)\b")


def words(name: str) -> str:
    """A name as lower-case words: `userId`, `USER_ID` and `User-ID` all give `user id`."""
    return " ".join(re.findall(r"[^\W_]+|%", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]))))


def role_of(name: str, label: str = "") -> Role | None:
    """The first role that a column's name or its variable label suggests."""
    texts = words(name), words(label)
    for role, pattern in _ROLES.items():
        if any(re.fullmatch(pattern, text) for text in texts):
            return None if role in (Role.WEIGHT, Role.PERHAPS_WEIGHT) and is_measured(label) else role
    return None


def names_rows(name: str) -> bool:
    """Whether a column is called as an identifier or a row number is."""
    return role_of(name) is Role.IDENTIFIER or bool(_ROW_NAME.fullmatch(words(name)))


def is_numbered_weight(name: str) -> bool:
    """As `weight12`, which may be a replicate weight or a weight at one visit."""
    return bool(_NUMBERED_WEIGHT.fullmatch(words(name)))


def is_measured(name: str) -> bool:
    """Whether a name speaks of bodies or of units of mass, so that a weight beside it is likely a measurement."""
    return bool(_MEASURED.search(words(name)))


def is_time(name: str) -> bool:
    return bool(_TIME.search(words(name)))


def is_visit(name: str) -> bool:
    return bool(_VISIT.search(words(name)))
