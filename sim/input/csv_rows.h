/* Parses CSV, with any delimiter, into rows of trimmed cells. */
#pragma once

#include <glib.h>

struct row {
    size_t line; /* the line on which it starts, from 1 */
    GPtrArray *cells;
};

/* Returns a file's text for g_free(), or NULL and a fault for g_free(). */
char *csv_file_read(const char *path, char **fault);

/* Returns an array of at most `rows_max` struct row. A byte-order mark and empty rows are left
 * out. */
GArray *csv_rows_parse(const char *text, char delimiter, size_t rows_max);

/* Returns "" if the row has no such column. */
const char *row_cell(const struct row *row, int column);

/* How many cells there are, up to the last that is not empty. */
int row_width(const struct row *row);
