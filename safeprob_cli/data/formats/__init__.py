"""One module for each format of table. Each opens its files as a `data.table.DataTable`."""
