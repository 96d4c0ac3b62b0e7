/* Delimited text as rows of trimmed cells, each row knowing its line. */
#pragma once

#include <glib.h>

struct row {
    size_t line; /* on which it starts, from 1 */
    GPtrArray *cells;
};

/* An array of struct row. A byte-order mark and rows with nothing in them are left out. */
GArray *sheet_read(const char *text, char delimiter, size_t rows_max);

/* Empty if the row has no such column. */
const char *row_cell(const struct row *row, int column);

/* How many cells there are, up to the last that is not empty. */
int row_width(const struct row *row);
