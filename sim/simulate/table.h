/* A file of three numbers a row, with or without a header, as a road graph comes in. */
#pragma once

#include <glib.h>

enum { TABLE_COLUMNS = 3 };

struct table_column {
    const char *name;
    const char *pattern; /* for its title, in lower case and with only its letters */
    double min, max;
    gboolean whole;
};

struct table_row {
    size_t line;
    double values[TABLE_COLUMNS];
};

/* An array of struct table_row, which is not empty; or NULL and a fault for g_free(). */
GArray *table_load(const char *path, const struct table_column columns[static TABLE_COLUMNS],
                   char **fault);
