/* Reads a CSV file of three numbers a row, with or without a header. A street graph comes as two of
 * these. */
#pragma once

#include <glib.h>

enum { NUMBER_COLUMNS = 3 };

struct number_column {
    const char *name;
    const char *pattern; /* of its title, for cell_title_matches() */
    double min, max;
    gboolean whole;
};

struct number_row {
    size_t line;
    double values[NUMBER_COLUMNS];
};

/* Returns a non-empty array of struct number_row, or else NULL and a fault for g_free(). */
GArray *number_table_load(const char *path,
                          const struct number_column columns[static NUMBER_COLUMNS], char **fault);
