"""Excel workbooks as people and libraries save them. All data here are invented."""

import re
import zipfile
from fractions import Fraction

import openpyxl
import pytest

from safeprob_cli.errors import InputError
from safeprob_cli.model.data import FileSource
from tests.support.tables import cases_of, labelled, numeric, weights

ARM, GRADE, DOSE = labelled("arm", "ab"), labelled("grade", "12"), numeric("dose")
ROWS = [["id", "arm"], [1, "a"], [2, "b"], [3, "b"]]
ANSWER = {(1,): 1, (2,): 2}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "data.xlsx"


def workbook(file, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return book


def rewrite(file, change):
    """`change` takes each member's name and content, and returns them."""
    with zipfile.ZipFile(file) as archive:
        members = [change(name, archive.read(name)) for name in archive.namelist()]
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members:
            archive.writestr(name, content)


def read(file, readings=(ARM,), **options):
    return cases_of(FileSource(file.parent, file.name), readings, **options)


def fault_of(*arguments, **options):
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return caught.value.faults[0]


def test_sheets_and_error_cells(file):
    workbook(file, notes=[["Invented"]], marks=[["Marks"], ["arm", "grade"], ["a", 1], ["b", "#DIV/0!"]])
    assert "did you mean 'marks'" in fault_of(file, [ARM], sheet="mark").hint
    assert weights(read(file, [ARM], sheet="Marks")) == {(1,): 1, (2,): 1}
    for reading in (GRADE, numeric("grade"), GRADE._replace(otherwise=frozenset({0}))):
        message = fault_of(file, [reading], sheet="marks").message
        assert message == "cell B4 of the sheet 'marks': the cell holds the spreadsheet error #DIV/0!"
    assert weights(read(file, [GRADE], sheet="marks", missing=("#DIV/0!",))) == {(1,): 1, (3,): 1}
    file.write_text("arm\na\n")
    assert "not a workbook" in fault_of(file, [ARM], sheet="marks").message


def test_merged_cells_and_the_noise_of_formulas(file):
    book = workbook(file, doses=[["arm", "dose"], ["a", 0.1 + 0.2], [None, 1]])
    book["doses"].merge_cells("A2:A3")
    book.save(file)
    assert weights(read(file, [ARM, DOSE])) == {(1, Fraction(3, 10)): 1, (1, 1): 1}


def test_a_cell_far_from_the_table_is_refused_before_it_is_loaded(file):
    book = workbook(file, marks=[["arm"], ["a"]])
    book["marks"]["XFD1048576"].number_format = "0.0"
    book.save(file)
    assert weights(read(file, [ARM])) == {(1,): 1}
    book["marks"]["XFD1048576"] = 1
    book.save(file)
    assert "at most 25,000,000 cells" in fault_of(file).message


def test_the_table_is_found_beside_notes_and_hidden_sheets(file):
    book = workbook(file, notes=[["Invented"]], marks=[*ROWS, [], ["Source: none"]], old=ROWS[:2])
    assert "'marks', 'old'" in fault_of(file).message
    book["old"].sheet_state = "veryHidden"
    book["marks"].row_dimensions[3].hidden = True
    book.save(file)
    cases = read(file)
    assert weights(cases) == ANSWER
    assert cases.remarks[:3] == (
        "Of 2 sheets with data, only 'marks' was read.",
        "Rows that the sheet hides or filters out count like any other: 1.",
        "Lines of notes below the table were skipped: 2.",
    )


def test_a_merged_header_of_two_rows(file):
    book = workbook(file, marks=[["arm", "Doses"], [None, "dose", "other"], ["a", 1, 2], ["b", "x", 2]])
    book["marks"].merge_cells("A1:A2")
    book["marks"].merge_cells("B1:C1")
    book.save(file)
    assert weights(read(file)) == {(1,): 1, (2,): 1}
    assert fault_of(file, [ARM, DOSE]).message.startswith("cell B4")


def test_whole_numbers_keep_sixteen_digits(file):
    workbook(file, doses=[["dose"], [1234567890123456], [1234567890123457]])
    assert weights(read(file, [DOSE])) == {(1234567890123456,): 1, (1234567890123457,): 1}


@pytest.mark.parametrize(
    ("saved", "is_stale", "is_read"),
    [(b"<v/>", False, False), (b"<v>0</v>", True, False), (b"<v>0</v>", False, True), (b"<v>2</v>", True, True)],
)
def test_formulas_that_were_never_calculated_are_refused_where_they_are_used(file, saved, is_stale, is_read):
    book = workbook(file, doses=[["arm", "dose"], ["a", "=1+1"]])
    book.calculation.fullCalcOnLoad = is_stale
    book.save(file)
    rewrite(file, lambda name, content: (name, re.sub(rb"<v ?/>|<v></v>", saved, content)))
    assert weights(read(file)) == {(1,): 1}
    if is_read:
        assert weights(read(file, [DOSE])) == {(int(saved[3:4]),): 1}
    else:
        assert "never calculated" in fault_of(file, [DOSE]).message


def test_parts_in_another_folder_and_zip_headers_that_disagree(file):
    workbook(file, marks=ROWS)
    content = bytearray(file.read_bytes())
    content[10] ^= 1  # The time in the first member's own header.
    file.write_bytes(content)
    assert weights(read(file)) == ANSWER
    rewrite(file, lambda name, content: (name.removeprefix("xl/"), re.sub(rb'"/?xl/', b'"', content)))
    assert weights(read(file)) == ANSWER
