"""Limits on data files. docs/data-files.md lists them for users."""

MAX_DATA_FAULTS = 5
"""Faults reported from data at once. Each costs a pass over the file to find its line."""

MAX_BAD_CELLS = 50
"""Distinct bad cells of one column that are looked at. A column of identifiers would otherwise give millions."""

MAX_LINE_BYTES = 4_000_000
"""Of a row of text: room for 1,000,000 characters in UTF-8. DuckDB holds two such rows in each read buffer."""

MAX_HEADER_ROW = 100
"""The header is sought among so many rows. Titles and notes above a table are far shorter."""

MAX_FOOTER_ROWS = 30
"""Notes below a table are sought among so many of its last rows."""

MAX_EXTRA_HEADER_ROWS = 3
"""Rows below the header that may be recognised as more of it. Survey tools write one or two."""

MAX_TABLE_COLUMNS = 20_000
"""Queries name every column. This is more than a worksheet has, and stops JSON whose keys are identifiers."""

MAX_LANDMARKS = 2_000
"""Bin edges of one column that a query compares with. Past this each distinct number is binned on its own."""

MAX_EXPANSION = 200
MAX_UNQUESTIONED_BYTES = 200_000_000
"""Gzipped text may unpack to this size, or to `MAX_EXPANSION` times its own. Real tables shrink 5 to 50 times."""

MAX_WORKBOOK_BYTES = 1_000_000_000
"""Of a workbook once unzipped. A sheet is held in memory whole, and a cell takes about 40 bytes of XML."""

MAX_SHEET_CELLS = 25_000_000
"""From A1 to a sheet's last cell. The reader gives each 32 bytes, empty or not."""

MAX_PACKAGE_CELLS = 25_000_000
"""Read from one SPSS, Stata or SAS file. Each passes through Python, at about two microseconds and 60 bytes."""

MAX_SCALE_DIGITS = 4_000
"""Of the common denominator of a column. Fractions such as 1/7 and 1/11 multiply it, and every row carries it."""

MAX_NETWORK_BYTES = 20_000_000
"""Of a BIF file, which is parsed in Python. The largest published networks have a few megabytes."""

MAX_NETWORK_ENTRIES = 5_000_000
"""Of all tables of a network together, once `default` rows are filled in. A short file can ask for billions."""

MAX_FACTOR_BYTES = 10**9
"""Of one table made by variable elimination, so that it fits in a laptop's memory."""

MAX_ELIMINATION_PRODUCTS = 10**9
"""Multiplications of short integers, about a minute's work; those of long ones count for more."""

MAX_ELIMINATION_PLANS = 200
"""Orders of elimination that are tried. Later ones seldom beat the best."""
