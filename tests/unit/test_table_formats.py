"""The same invented table in every format, and what is particular to each."""

import datetime
import gzip
import json
import lzma
import zipfile
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from safeprob_cli.data.database import open_database
from safeprob_cli.data.headers import Sought
from safeprob_cli.data.sources import open_tables
from safeprob_cli.errors import InputError
from safeprob_cli.model.data import FileForm, FileSource, FrameSource, TickBox
from tests.support.tables import cases_of, labelled, numeric, weights

NAN = float("nan")
COLUMNS = {"arm": ["a", "b", None, "a"], "grade": [1, 2, 2, NAN], "dose": [0.1, NAN, -2.25, 3e-7], "n": [1, 2, 3, 4]}
ARM, GRADE, DOSE = labelled("arm", "ab"), labelled("grade", "12"), numeric("dose")
ANSWER = {(1, 1, Fraction(1, 10)): 1, (2, 2, "(?, ?)"): 2, (3, 2, Fraction(-9, 4)): 3, (1, 3, Fraction(3, 10**7)): 4}


def frame():
    return pd.DataFrame(COLUMNS)


def arrow():
    return pa.table(COLUMNS)


def polars():
    return pl.DataFrame(COLUMNS, strict=False)


def padded_gzip(file):
    packed = bytearray(gzip.compress(frame().to_csv(index=False).encode()))
    packed[3] |= 0x10
    file.write_bytes(packed[:10] + b"a comment\0" + packed[10:] + bytes(512))


WRITERS = {
    "csv": lambda file: frame().to_csv(file, index=False),
    "decimal commas": lambda file: frame().to_csv(file, sep=";", decimal=","),
    "gzip with a comment and padding": padded_gzip,
    "json lines": lambda file: frame().to_json(file, orient="records", lines=True),
    "json lines with NaN": lambda file: file.write_text("\n\n".join(map(json.dumps, arrow().to_pylist()))),
    "parquet by pyarrow": lambda file: pq.write_table(arrow(), file),
    "parquet by polars": lambda file: polars().write_parquet(file),
    "hive": lambda file: pq.write_to_dataset(arrow(), file, partition_cols=["arm"]),
    "excel": lambda file: frame().to_excel(file, engine="openpyxl", index=False, startrow=2, startcol=1),
    "spss": lambda file: pyreadstat.write_sav(frame(), file),
    "compressed spss": lambda file: pyreadstat.write_sav(frame(), file, compress=True),
    "portable spss": lambda file: pyreadstat.write_por(frame().rename(columns=str.upper), file),
    "stata": lambda file: pyreadstat.write_dta(frame(), file),
    "old stata": lambda file: frame().astype({"dose": "float32"}).fillna({"arm": ""}).to_stata(file, version=114),
    "sas transport": lambda file: pyreadstat.write_xport(frame(), file),
}
FRAMES = {
    "pandas": frame,
    "pandas with an index": lambda: frame().set_index("arm"),
    "pandas with other types": lambda: frame().astype({"arm": "category", "grade": "Int64", "dose": "float32"}),
    "pandas with objects": lambda: frame().astype(object),
    "pandas on Arrow, reordered": lambda: frame().convert_dtypes(dtype_backend="pyarrow").iloc[[2, 0, 3, 1]],
    "pandas with odd columns": lambda: frame().assign(
        odd=[object(), 2**200, {1}, None], long=np.ones(4, np.longdouble)
    ),
    "pandas counts": lambda: frame().set_index(["arm", "grade", "dose"])["n"],
    "polars": polars,
    "polars with odd columns": lambda: polars().with_columns(none=None, nones=[], wide=pl.lit(1, pl.Int128)),
    "arrow with odd columns": lambda: arrow().append_column("half", pa.array(np.ones(4, np.float16))),
    "lazy polars": lambda: polars().lazy(),
    "arrow": arrow,
    "arrow stream": lambda: arrow().to_reader(),
}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "data.xlsx"


def read(file, readings=(ARM, GRADE, DOSE), **options):
    return cases_of(FileSource(file.parent, file.name), readings, **options)


def fault_of(*arguments, **options):
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return caught.value.faults[0]


@pytest.mark.parametrize("form", WRITERS)
def test_every_format_gives_the_same_cases_whatever_its_name(file, form):
    WRITERS[form](file)
    cases = read(file, count="n")
    assert weights(cases) == ANSWER
    assert cases.gaps == {"arm": {"": 3}, "grade": {"": 4}, "dose": {"": 2}}


@pytest.mark.parametrize("form", FRAMES)
def test_frames(form):
    assert weights(cases_of(FrameSource(FRAMES[form]()), [ARM, GRADE, DOSE], count="n")) == ANSWER


@pytest.mark.parametrize(("common", "rare"), [(1, 0.6), (Decimal("1.5"), Decimal("1.54")), (0, "1/3")])
def test_a_rare_object_in_a_column_keeps_its_value(common, rare):
    doses = pd.Series([common, rare] + [common] * 4998, dtype=object)
    expected = {(Fraction(str(common)),): 4999, (Fraction(str(rare)),): 1}
    assert weights(cases_of(FrameSource(doses.to_frame("dose")), [DOSE])) == expected
    records = pd.DataFrame({"run": [{"dose": dose} for dose in doses]})
    assert weights(cases_of(FrameSource(records), [numeric("run.dose")])) == expected


def test_a_polars_column_of_nothing_is_all_gaps():
    assert weights(cases_of(FrameSource(pl.DataFrame({"id": [1, 2], "arm": [None, None]})), [ARM])) == {(3,): 2}


def test_a_frame_is_left_as_it_was_and_its_last_gap_is_a_case():
    own = pd.DataFrame({"arm": pd.Categorical(["a", None])})
    assert weights(cases_of(FrameSource(own), [ARM])) == {(1,): 1, (3,): 1}
    assert own["arm"].dtype == "category"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ([1, 2], "a list is not a table"),
        (pd.DataFrame(), "cannot be read"),
        (pl.DataFrame({"id": [1], "arm": pl.Series([1], dtype=pl.Int128)}), "has a type that cannot be read"),
        (pd.DataFrame({"arm": []}), "no rows"),
        (pd.DataFrame({"arm": ["a", "c"]}), "row 2: 'c' is not a label"),
        (pd.DataFrame([["a", "b"]], columns=["arm", "arm"]), "both called"),
        (pa.table([["a"], ["b"]], names=["arm", "arm"]), "both called"),
    ],
)
def test_frames_that_cannot_be_used(table, cause):
    with pytest.raises(InputError, match=cause):
        cases_of(FrameSource(table), [ARM])


@pytest.mark.parametrize("write", [pq.write_table, lambda table, file: pl.from_arrow(table).write_parquet(file)])
def test_nan_in_parquet_is_a_gap_also_under_where(file, write):
    write(pa.table({"arm": ["a", "b", "b"], "grade": [1.0, NAN, 1.0]}), file)
    assert weights(read(file, [GRADE])) == {(1,): 2, (3,): 1}
    assert "`unsure: keep`" in fault_of(file, [ARM], where={"grade": ("1",)}).hint
    assert weights(read(file, [ARM], where={"grade": ("1",)}, unsure="drop")) == {(1,): 1, (2,): 1}


def test_parquet_binary_times_lists_structs_and_wide_decimals(file):
    noon = datetime.datetime(2024, 3, 1, 12, tzinfo=datetime.UTC)
    columns = {
        "arm": pa.array(["é".encode(), b"b"]),
        "seen": pa.array([noon, noon.replace(hour=0)], pa.timestamp("ns", "Asia/Tokyo")),
        "pets": [["cat", "dog"], []],
        "model": [{"score": 1}, None],
        "wide": pa.array([Decimal(1), Decimal(2)], pa.decimal256(50, 30)),
    }
    pq.write_table(pa.table(columns), file)
    readings = [
        labelled("arm", "éb"),
        labelled("seen", ["2024-03-01 12:00:00", "2024-03-01"]),
        labelled("pets", ["yes", "no"], tick_box=TickBox("dog", 0, 1)),
        labelled("model.score", "12"),
    ]
    assert weights(read(file, readings)) == {(1, 1, 1, 1): 1, (2, 2, 2, 3): 1}
    assert "cannot be read exactly" in fault_of(file, [numeric("wide")]).message


def test_a_fault_in_a_partition_names_its_file(file):
    pq.write_to_dataset(pa.table({"arm": ["a/b", "a/b", "c", "c"], "grade": [1, 2, 1, 5]}), file, ["arm"])
    (file / "_SUCCESS").touch()
    assert weights(read(file, [GRADE], where={"arm": ("a/b",)})) == {(1,): 1, (2,): 1}
    fault = fault_of(file, [GRADE])
    assert ("arm=c" in fault.file, fault.line) == (True, 2)


@pytest.mark.parametrize("log", ["_delta_log/0.json", ".hoodie/hoodie.properties", "metadata/v1.metadata.json"])
@pytest.mark.parametrize("pattern", ["lake/table", "lake/table/arm=a", "lake/**/*.parquet"])
def test_a_table_that_keeps_its_deleted_rows_is_refused_by_any_path(tmp_path, log, pattern):
    pq.write_to_dataset(arrow(), tmp_path / "lake/table", ["arm"])
    (tmp_path / "lake" / log).parent.mkdir()
    (tmp_path / "lake" / log).touch()
    with pytest.raises(InputError, match="is part of"):
        cases_of(FileSource(tmp_path, pattern), [GRADE])


def test_json_lines_have_dotted_names_and_late_fields(file):
    lines = ['{"id": 1}'] * 30_000 + ['{"id": 2, "run": {"a/b": {"grade": 2}}}', "", '{"id": 3, "run": null}']
    file.write_text("\n".join(lines))
    grade = GRADE._replace(column="run.a/b.grade")
    assert weights(read(file, [grade])) == {(3,): 30_001, (2,): 1}


@pytest.mark.parametrize(
    ("line", "cause"),
    [('{"grade": 1', "not a JSON object"), ("7", "not a JSON object"), ('{"grade": 7}', "not a label")],
)
def test_a_bad_json_line_has_its_number(file, line, cause):
    file.write_text(f'{{"grade": 1}}\n\n{line}\n{{"grade": 2}}\n')
    fault = fault_of(file, [GRADE])
    assert (fault.line, cause in fault.message) == (3, True)


def test_archives_that_expand_hugely_are_refused(file, monkeypatch):
    monkeypatch.setattr("safeprob_cli.data.formats.workbooks.MAX_WORKBOOK_BYTES", 10**6)
    monkeypatch.setattr("safeprob_cli.data.formats.text.MAX_UNQUESTIONED_BYTES", 10**6)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * (10**6 + 1))
    assert "unpacks to more than 1 MB" in fault_of(file).message
    file.write_bytes(gzip.compress(b"arm\n" + b"a\n" * 10**6))
    assert "unpacks to more than 200 times" in fault_of(file, [ARM]).message


def test_spss_value_labels_and_missing_values(file):
    pyreadstat.write_sav(
        pd.DataFrame({"arm": [1, 2, 8, 9], "dose": [5, 991.5, 7, 8]}),
        file,
        variable_value_labels={"arm": {1: "A", 2: "B", 8: "Unsure", 9: "Refused"}, "dose": {8: "Top"}},
        missing_ranges={"arm": [9], "dose": [{"lo": 990, "hi": 999}]},
    )
    by_label = read(file, [ARM, numeric("dose", 0, 9)], missing=("unsure", "top"))
    assert weights(by_label) == {(1, 5): 1, (2, "(?, ?)"): 1, (3, 7): 1, (3, "(?, ?)"): 1}
    assert by_label.gaps == {"arm": {"Refused": 1, "Unsure": 1}, "dose": {"991.5": 1, "Top": 1}}
    assert weights(read(file, [labelled("arm", "12")], missing=("8",))) == {(1,): 1, (2,): 1, (3,): 2}
    assert weights(read(file, [DOSE], where={"arm": ("a", "8")}, unsure="drop")) == {(5,): 1, (7,): 1}
    assert "'Unsure', coded 8," in fault_of(file, [ARM]).message


@pytest.mark.parametrize("width", [3, 9, 255, 256, 505, 1000])
def test_spss_variable_labels_and_the_weight_in_the_header(file, width):
    columns = {"note": ["x" * width], "a": [1], "b": [1], "c": [1], "d": [4], "w": [2.5]}
    pyreadstat.write_sav(pd.DataFrame(columns), file, column_labels={"d": "Days"})
    content = file.read_bytes()
    last_slot = content[68:72]
    file.write_bytes(content[:76] + last_slot + content[80:])
    sought = Sought(["a"], is_suspect=lambda name, label: label == "Days")
    with open_database() as db:
        _, (table,) = open_tables(db, FileSource(file.parent, file.name), FileForm(), sought, ())
        assert (table.variable_labels, table.declared_weight) == ({4: "Days"}, 5)
        assert table.head(1)[0][3:] == ["", "4", "2.5"]


def test_value_labels_that_are_numbers_win_over_codes(file):
    labels = {"children": {1: "0", 2: "1", 3: "more"}}
    pyreadstat.write_sav(pd.DataFrame({"children": [1, 1, 2, 3]}), file, variable_value_labels=labels)
    assert weights(read(file, [labelled("children", ["0", "1", "more"])])) == {(1,): 2, (2,): 1, (4,): 1}
    assert weights(read(file, [labelled("children", "123")])) == {(1,): 2, (2,): 1, (4,): 1}


def test_a_columns_own_words_win_over_what_the_file_declares_missing(file):
    pyreadstat.write_sav(
        pd.DataFrame({"id": [1, 2, 3], "arm": [1, 8, 9]}),
        file,
        variable_value_labels={"arm": {1: "a", 8: "Not asked", 9: "Refused"}},
        missing_ranges={"arm": [8, 9]},
    )
    by_label = read(file, [labelled("arm", ["a", "not asked", "9"])])
    assert weights(by_label) == {(1,): 1, (2,): 1, (7,): 1}
    assert "declares these cells missing" in by_label.remarks[-1]
    assert weights(read(file, [labelled("arm", "ab", codes={"8": frozenset({1})})])) == {(1,): 1, (2,): 1, (3,): 1}
    coded = numeric("arm", number_codes={"8": "0..1"}, missing=("DK",))
    assert weights(read(file, [coded])) == {(1,): 1, ("[0, 1]",): 1, ("(?, ?)",): 1}
    assert weights(read(file, [numeric("arm", missing=())])) == {(1,): 1, (8,): 1, (9,): 1}


def test_spss_dates_durations_and_encodings(file):
    day = (datetime.date(2020, 1, 2) - datetime.date(1582, 10, 14)).days * 86400.0
    pyreadstat.write_sav(
        pd.DataFrame({"seen": [day, 2e11], "wait": [3600.0, 25 * 3600.0]}),
        file,
        variable_format={"seen": "DATE11", "wait": "TIME8"},
        missing_ranges={"seen": [{"lo": 1e11, "hi": float("inf")}]},
    )
    readings = [labelled("seen", ["2020-01-02", "later"]), labelled("wait", ["01:00:00", "25:00:00"])]
    assert weights(read(file, readings, encoding="latin-1")) == {(1, 1): 1, (3, 2): 1}


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta, pyreadstat.write_xport])
def test_times_read_alike_from_every_package(file, write):
    moment = datetime.datetime(2021, 3, 4, 5, 6, 7)
    columns = {"day": moment.date(), "moment": moment, "hour": moment.time()}
    write(pd.DataFrame([columns]), file)
    assert weights(read(file, [labelled(name, [str(value)]) for name, value in columns.items()])) == {(1, 1, 1): 1}


def test_stata_special_missing_values(file):
    pyreadstat.write_dta(pd.DataFrame({"grade": [1, "a", 2]}), file, missing_user_values={"grade": ["a"]})
    assert read(file, [GRADE]).gaps == read(file, [numeric("grade")]).gaps == {"grade": {".a": 1}}


def test_an_unused_column_of_a_package_shows_that_a_row_is_a_case(file):
    columns = {"x": [1, NAN], "y": [1, NAN], "z": [1, NAN], "grade": [1, NAN], "id": [1, 2]}
    pyreadstat.write_sav(pd.DataFrame(columns), file)
    assert weights(read(file, [GRADE])) == {(1,): 1, (3,): 1}


@pytest.mark.parametrize("form", ["spss", "stata", "sas transport", "excel", "parquet by pyarrow"])
def test_a_file_that_is_cut_short_loses_no_row_silently(file, form):
    WRITERS[form](file)
    content = file.read_bytes()
    file.write_bytes(content[: -100 if form != "spss" else -20])
    assert fault_of(file).file == str(file)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lzma.compress(b"arm\na\n"), "compressed with xz"),
        (b"SQLite format 3\0", "an SQLite database"),
        (b"ARROW1\0\0", "Feather"),
        (gzip.compress(b"X\n\0\0\0\3"), "an R data file"),
        (b"\x89HDF" + bytes(8), "neither text nor a table"),
        (b'[{"arm": "a"}]', "one JSON array"),
        (b"<!DOCTYPE html>", "HTML"),
        (b"PK\x05\x06" + bytes(18), "a zip archive"),
    ],
    ids=range(8),
)
def test_another_format_is_named(file, content, cause):
    file.write_bytes(content)
    assert cause in fault_of(file).message
