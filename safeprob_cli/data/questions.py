"""Unused columns which show that the rows may not be what a spec takes them for. `check` and `init` both ask these.

A column is suspected by its name, and only the cells of suspects are read.
"""

import itertools
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from safeprob_cli.data.counting import all_empty
from safeprob_cli.data.database import sql_text
from safeprob_cli.data.suspects import Role, is_measured, is_numbered_weight, is_time, is_visit, role_of, words
from safeprob_cli.data.table import DataTable
from safeprob_cli.labels import cite, fold
from safeprob_cli.limits.init import MAX_SCALE_POINTS
from safeprob_cli.model.data import Request
from safeprob_cli.numerics.indexing import starts_run

Selection = Mapping[str, Collection[str]]
"""The rows that have one of these texts in each of these columns."""

_UNITS = (Role.SAMPLING_UNIT, Role.IDENTIFIER)
_UNSET = ("", "0", "0.0", "no", "n", "false", "na", "none", "observed")
"""What a flag holds where it is not set."""
_NO_EVENT = ("0", "0.0", "false", "no", "alive", "censored", "1", "1.0")
"""Of the values of a status, the first that is listed here marks a censored time. R codes it as 1 beside 2."""
_FLAG_VALUES = 8
_CROSS_TABLE_COLUMNS = 8
_ANSWERS = 25
"""A lone column with more values names the cases, and not the answers that are counted."""
_SPARSEST_VISITS = 10
"""If cases make fewer than one in so many visits, the column holds times and no schedule."""
_FEWEST_REPLICATES = 4
_FEWEST_NUMBERED_WEIGHTS = 25
"""Fewer columns such as `weight1`, `weight2`, ... may be a body weight at each visit."""


class Question(NamedTuple):
    """If the answer is yes, the spec needs `key`."""

    column: str
    key: str
    text: str
    certain: bool = False
    """Whether the signs are so plain that a draft can write the key without asking."""
    values: tuple[str, ...] = ()
    """The cells that mark a censored row."""


def _typed(text: str) -> str:
    """As it can be pasted into a spec."""
    return text if re.fullmatch(r"\w+", text) else json.dumps(text, ensure_ascii=False)


def _trimmed(column: int) -> str:
    """SQL for a cell without outer spaces. Trimming is slow, so it is done only where there are some."""
    cell = f"c{column}"
    return f"CASE WHEN {cell} < '!' OR ends_with({cell}, ' ') THEN trim({cell}) ELSE coalesce({cell}, '') END"


def _question(column: str, key: str, doubt: str, needed: str = "", **details: Any) -> Question:
    needed = needed or f"`{key}: {_typed(column)}`"
    text = f"{doubt} If so, the spec needs {needed}; if not, `ignore: [{_typed(column)}]`."
    return Question(column, key, text, **details)


class Questioner:
    """Asks about the tables of one request. `used` has the columns that its keys or its claims name."""

    def __init__(self, tables: Sequence[DataTable], request: Request, used: Collection[str]) -> None:
        self._tables = tables
        self._request = request
        self._ignored = set(map(fold, request.ignore))
        self._settled = self._ignored.union(map(fold, used))
        self._names = list({fold(name): name for table in tables for name in table.names if name}.values())
        self._times = [name for name in (used if request.readings else self._names) if is_time(name)]
        self._visits = list(filter(is_visit, dict.fromkeys(used)))
        self._aliases: dict[str, str] = {}
        self._roles: dict[str, Role | None] = {}
        for table in tables:
            for column, name in enumerate(table.names):
                if column == table.declared_weight:
                    self._roles[name] = Role.WEIGHT
                elif column not in table.unreadable:
                    self._roles.setdefault(name, role_of(name, table.variable_labels.get(column, "")))

    def questions(self, where: Selection, at: Sequence[Selection]) -> list[Question]:
        """`where` has the rows that are kept, and `at` those of them that each variable of a long table reads."""
        request = self._request
        kept = self._among(where)
        read = f"{kept} AND ({' OR '.join(map(self._among, at)) or 'true'})"
        found: list[Question] = []
        with self._tables[0].blamed():
            if request.count is None:
                found += self._counts()
            if request.weight is None:
                found += self._weights()
            if request.sampled and not request.cluster:
                found += self._replicates()
            if not request.case:
                found += (list(self._lost_cases(where)) if where else []) or self._lost_visits(kept)
            if request.sampled and not request.replicates:
                found += self._clusters(kept)
            if not request.complete:
                found += self._flags(read)
        return found

    def _suspects(self, *roles: Role | None) -> list[str]:
        return [name for name, role in self._roles.items() if role in roles and fold(name) not in self._settled]

    def _cell(self, name: str) -> str:
        """SQL for a column's cell in the relation `rows`."""
        return self._aliases.setdefault(name, f"v{len(self._aliases)}")

    def _among(self, selection: Selection) -> str:
        tests = [f"{self._cell(name)} IN ({', '.join(map(sql_text, texts))})" for name, texts in selection.items()]
        return " AND ".join(tests) or "true"

    def _with_rows(self, query: str, sample_of: str | None = None) -> str:
        """A query on `rows`: all tables as one, in which a column that a table lacks is empty.

        With the column `sample_of`, they are just the first rows, less the empty ones, of the tables that have it.
        """
        parts = []
        for table in self._tables:
            found = {alias: table.columns_called(name) for name, alias in self._aliases.items()}
            cells = ", ".join(f"{_trimmed(at[0]) if at else sql_text('')} AS {alias}" for alias, at in found.items())
            if sample_of is None:
                parts.append(f"SELECT {cells} FROM {table.relation}")
            elif table.columns_called(sample_of):
                parts.append(f"SELECT {cells} FROM {table.sample} WHERE NOT ({all_empty(table)})")
        return f"WITH rows AS ({' UNION ALL '.join(parts)}) {query}"

    def _query(self, query: str, sample_of: str | None = None) -> list[tuple[Any, ...]]:
        return self._tables[0].db.rows(self._with_rows(query, sample_of))

    def _amounts(self, name: str) -> tuple[bool, bool, bool]:
        """Whether a column could hold counts or weights that matter, whether all are whole, and whether it has gaps.

        The first rows decide, unless they all have the same number.
        """
        cell = self._cell(name)
        number = f"try_cast(regexp_replace({cell}, '[ ,.]([0-9]{{3}})\\b', '\\1', 'g').replace(',', '.') AS DOUBLE)"
        query = f"""SELECT sum(size), sum(size) FILTER ({cell} NOT IN ('', 'NA')), sum(size) FILTER (x IS NOT NULL),
                min(x), max(x), bool_and(x = floor(x))
            FROM (SELECT {cell}, count(*) AS size, {number} AS x FROM rows GROUP BY {cell})"""
        (summary,) = self._query(query, sample_of=name)
        rows, filled, numbers, least, most, whole = summary if summary[3] != summary[4] else self._query(query)[0]
        if not numbers:
            return False, False, False
        is_neutral = least == most and (most == 1 or self._roles[name] in (Role.WEIGHT, Role.PERHAPS_WEIGHT))
        if self._roles[name] is None:  # Without a telling name, counts must lie further apart than ranks or ratings.
            is_neutral = not whole or most - least <= MAX_SCALE_POINTS
        is_positive = least >= 0 or self._roles[name] is Role.WEIGHT
        return 2 * numbers > filled and is_positive and not is_neutral, bool(whole), numbers < rows

    @property
    def _may_be_summary(self) -> bool:
        return 1 < len(self._names) <= _CROSS_TABLE_COLUMNS and Role.IDENTIFIER not in self._roles.values()

    def _is_cross_table(self, amount: str) -> bool:
        """Whether a few other columns tell the rows apart, and only all together, as in a table of counts."""
        cells = [self._cell(name) for name in self._names[:_CROSS_TABLE_COLUMNS] if name != amount]
        if not self._may_be_summary:
            return False
        choices = [cells, *(["0", *(own for own in cells if own != cell)] for cell in cells)]
        counts = ", ".join(f"count(DISTINCT hash({', '.join(choice)}))" for choice in choices)
        ((rows, combinations, *without_one),) = self._query(f"SELECT count(*), {counts} FROM rows", sample_of=amount)
        return bool(max(without_one) < combinations == rows and (len(cells) > 1 or rows <= _ANSWERS))

    def _counts(self) -> Iterator[Question]:
        """The last column of a small table is a suspect, whatever its name."""
        last = self._names[-1:] if self._may_be_summary else []
        for name in self._suspects(Role.COUNT, Role.PERHAPS_COUNT) + [n for n in self._suspects(None) if n in last]:
            is_named, is_table = self._roles[name] is Role.COUNT, self._is_cross_table(name)
            is_likely = is_named or is_table or (name in last and words(name) in ("total", "num", "number", "len"))
            matters, whole, _ = self._amounts(name) if is_likely else (False, False, False)
            if matters and whole:
                doubt = f"Does each row stand for as many cases as {cite(name)} says?"
                yield _question(name, "count", doubt, certain=is_named and is_table)
            elif matters and (is_named or is_table) and self._request.weight is None:
                yield _question(name, "weight", f"Does {cite(name)} give each row's share of the cases?")

    def _weights(self) -> Iterator[Question]:
        """A bare `weight` is taken for a measurement if it has gaps, stands beside a height, or recurs by visit."""
        is_survey = not {Role.STRATUM, Role.SAMPLING_UNIT}.isdisjoint(self._roles.values())
        suspects = self._suspects(Role.WEIGHT, Role.PERHAPS_WEIGHT)
        names = [name for name in suspects if name not in self.replicate_columns]
        for name in names:
            is_named = self._roles[name] is Role.WEIGHT
            if is_named or (len(names) < 3 and (is_survey or not any(map(is_measured, self._names)))):
                matters, _, has_gaps = self._amounts(name)
                if matters and (is_named or is_survey or not has_gaps):
                    doubt = f"Is {cite(name)} the sampling weight for your claims?"
                    yield _question(name, "weight", doubt, certain=is_named and len(names) == 1 and not has_gaps)

    @cached_property
    def replicate_columns(self) -> list[str]:
        """The largest set of columns that are named like replicate weights."""
        families: dict[str, list[str]] = {}
        for name, role in self._roles.items():
            if name[-1:].isdigit() and (role is Role.REPLICATE or is_numbered_weight(name)):
                families.setdefault(name.rstrip("0123456789"), []).append(name)
        family = max(families.values(), key=len, default=[])
        is_named = any(self._roles[name] is Role.REPLICATE for name in family)
        return family if len(family) >= (_FEWEST_REPLICATES if is_named else _FEWEST_NUMBERED_WEIGHTS) else []

    def _replicates(self) -> Iterator[Question]:
        """Beside `replicates`, this asks about the rest of a set that is only partly read."""
        family = [name for name in self.replicate_columns if fold(name) not in self._settled]
        is_partly_read = family != self.replicate_columns
        is_ignored = not self._ignored.isdisjoint(map(fold, self.replicate_columns))
        if family and not is_ignored and is_partly_read == bool(self._request.replicates):
            pattern = family[0].rstrip("0123456789") + "[0-9]*"
            doubt = f"Are the {len(family):,} columns from {cite(family[0])} on replicate weights?"
            needed = f"`replicates: {{columns: {_typed(pattern)}, method: ...}}`, with the method that the survey names"
            yield _question(family[0], "replicates", doubt, needed)

    def _identifier(self, name: str) -> str:
        """SQL for a number that stands for an identifier, or NULL where it is missing."""
        gaps = ["", "NA", "NaN", "NULL", *(text for text in self._request.missing if not text[-1:].isdigit())]
        return f"CASE WHEN NOT {self._among({name: gaps})} THEN hash({self._cell(name)}) END"

    @cached_property
    def _repeating(self) -> list[str]:
        """The suspected units and identifiers that have some value twice. Most have none, and this is quick."""
        names = self._suspects(*_UNITS)
        if not names:
            return []
        query = f"SELECT {', '.join(f'hash({cell}) AS {cell}' for cell in map(self._cell, names))} FROM rows"
        hashes = self._tables[0].db.arrays(self._with_rows(query))
        return [name for name in names if not starts_run(np.sort(hashes[self._cell(name)])).all()]

    def _clusters(self, kept: str) -> Iterator[Question]:
        """Identifiers that several of the units share which the spec takes to be independent."""
        request = self._request
        unit = ", ".join(map(self._cell, (*request.cluster, *request.strata) if request.cluster else request.case))
        names, size = self._repeating, "count(*)"
        if request.count and not unit:  # A row of several cases repeats its identifier, unless that just numbers rows.
            names = [name for name in self._suspects(*_UNITS) if name in names or words(name) != "id"]
            size = f"coalesce(sum(try_cast({self._cell(request.count)} AS BIGINT)), 0)"
        for name in names:
            pairs, units = (f"count(DISTINCT hash({own}))" if unit else size for own in (f"id, {unit}", unit))
            ((distinct, sharing, all_units),) = self._query(
                f"""SELECT count(DISTINCT id), {pairs}, {units}
                FROM (SELECT *, {self._identifier(name)} AS id FROM rows WHERE {kept}) WHERE id IS NOT NULL"""
            )
            is_drawn = self._roles[name] is Role.SAMPLING_UNIT
            fewest = 2 if is_drawn or words(name).endswith("id") else 3  # A `patient` of yes or no names nobody.
            if fewest <= distinct < sharing == all_units:
                what = "clusters" if request.cluster else "cases"
                doubt = f"Were {what} with the same {cite(name)} drawn together? {sharing:,} share {distinct:,} values."
                strata = self._suspects(Role.STRATUM)[:1] if is_drawn and not request.strata else []
                needed = " and ".join([f"`cluster: {_typed(name)}`", *(f"`strata: {_typed(own)}`" for own in strata)])
                yield _question(name, "cluster", doubt, needed, certain=is_drawn and words(name).endswith("psu"))

    def _case_names(self) -> list[str]:
        """The identifiers that may name the cases of a long table."""
        clusters = [name for name in self._request.cluster if fold(name) not in self._ignored]
        unused = [name for name in self._repeating if self._roles[name] is Role.IDENTIFIER]
        return unused + [name for name in clusters if role_of(name) is Role.IDENTIFIER]

    def _lost_visits(self, kept: str) -> Iterator[Question]:
        """Identifiers with one row a visit, but none at some visits. A claim on such a visit would not see them."""
        for visit, name in itertools.product(self._visits, self._case_names() if self._visits else ()):
            ((rows, pairs, cases, visits),) = self._query(
                f"""SELECT count(*), count(DISTINCT (id, visit)), count(DISTINCT id), count(DISTINCT visit) FROM (
                    SELECT {self._identifier(name)} AS id, {self._cell(visit)} AS visit FROM rows WHERE {kept})
                WHERE id IS NOT NULL"""
            )
            if cases < rows == pairs < cases * visits <= _SPARSEST_VISITS * rows:
                doubt = f"Some values of {cite(name)} have no row at some {cite(visit)}. Are they cases with a gap?"
                yield _question(name, "case", doubt, f"`case: {_typed(name)}`, and `at` to pick the {cite(visit)}")

    def _lost_cases(self, where: Selection) -> Iterator[Question]:
        """Identifiers that `where` drops for lack of a row. A filter that never varies within one picks a group."""
        tests = [self._among({name: texts}) for name, texts in where.items()]
        passes = ", ".join(f"bool_or({test}) AS some{n}, bool_and({test}) AS all{n}" for n, test in enumerate(tests))
        in_group = " AND ".join(f"(some{n} OR bool_or(some{n} != all{n}) OVER ())" for n in range(len(tests)))
        for name in self._case_names():
            ((lost, most_rows),) = self._query(
                f"""SELECT count_if(kept = 0 AND in_group), max(kept) FROM (SELECT kept, {in_group} AS in_group FROM (
                    SELECT {self._identifier(name)} AS id, count_if({" AND ".join(tests)}) AS kept, {passes}
                    FROM rows GROUP BY id HAVING id IS NOT NULL))"""
            )
            if lost and (name not in self._request.cluster or most_rows == 1):
                doubt = f"`where` leaves no row for {lost:,} of the values of {cite(name)}. Are they cases with a gap?"
                yield _question(name, "case", doubt, f"`case: {_typed(name)}`, and `at` in place of `where`")

    def _flags(self, read: str) -> Iterator[Question]:
        roles = (Role.CENSORED, Role.IMPUTED, *([Role.EVENT_SEEN, Role.CUT_OFF] if self._times else []))
        # In a long table, `where` drops each case that has an imputed row, when that should be a gap.
        dropping = [name for name in self._request.where if self._request.case and role_of(name) is Role.IMPUTED]
        dropping = [name for name in dropping if fold(name) not in self._ignored]
        for name in self._suspects(*roles) + dropping:
            role, rows = (Role.IMPUTED, "true") if name in dropping else (self._roles[name], read)
            if name == "dtype" and "aval" not in self._names:  # Outside CDISC data, it is the type of an array.
                continue
            query = f"SELECT DISTINCT {self._cell(name)} FROM rows WHERE {rows} ORDER BY 1 LIMIT {_FLAG_VALUES + 1}"
            cells = {fold(text): text for (text,) in self._query(query)}
            marked = [text for folded, text in cells.items() if folded not in _UNSET]
            if role is Role.EVENT_SEEN:
                is_status = len(cells.keys() - {"", "na"}) in (2, 3) and not cells.keys() & {"3", "3.0"}
                marked = [cells[text] for text in _NO_EVENT if text in cells and is_status][:1]
            if not marked or (len(cells) > _FLAG_VALUES and role is not Role.IMPUTED):
                continue
            if role is not Role.IMPUTED:
                doubt = f"Is a time censored where {cite(name)} is {' or '.join(map(cite, marked))}?"
                needed = f"`censored: {{{_typed(name)}: [{', '.join(map(_typed, marked))}]}}` among that column's keys"
                yield _question(name, "censored", doubt, needed, values=tuple(marked))
            elif self._flags_what_is_used(name):
                unset = next((text for text in cells.values() if text not in marked), "")
                doubt = f"Were values imputed where {cite(name)} is {cite(marked[0])}?"
                needed = f"`case`, and `{_typed(name)}: {_typed(unset)}` under their `at`, which makes them gaps"
                yield _question(name, "at", doubt, needed)

    def _flags_what_is_used(self, flag: str) -> bool:
        """A flag such as `age_imputed` speaks of one column, and matters only if that one is used."""
        subjects = [name for name in self._names if name != flag and f" {words(name)} " in f" {words(flag)} "]
        return not subjects or not self._request.readings or not self._settled.isdisjoint(map(fold, subjects))
