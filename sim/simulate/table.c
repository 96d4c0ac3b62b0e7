/* Finds the first row of numbers under any delimiter, and holds every later row to it. */
#include "simulate/table.h"

#include <math.h>

#include "records/cell.h"
#include "records/sheet.h"

enum { HEAD_ROWS_MAX = 50 };

struct shape {
    const struct table_column *columns;
    char delimiter;
    size_t first; /* the index of the first row of data */
    int width;
    int places[TABLE_COLUMNS];
};

static int row_numbers(const struct row *row)
{
    int count = 0;
    double number = 0;
    for (int i = 0; i < row_width(row); i++)
        count += cell_number(row_cell(row, i), &number);
    return count;
}

static bool title_matches(const char *title, const char *pattern)
{
    g_autoptr(GString) letters = g_string_new("");
    for (; *title; title++)
        if (g_ascii_isalpha(*title))
            g_string_append_c(letters, g_ascii_tolower(*title));
    return g_regex_match_simple(pattern, letters->str, 0, 0);
}

/* Takes the columns' places from the row, if it names them all. */
static bool shape_read_header(struct shape *shape, const struct row *row)
{
    struct shape named = *shape;
    named.width = row_width(row);
    for (int i = 0; i < TABLE_COLUMNS; i++) {
        int place = 0;
        while (place < named.width &&
               !title_matches(row_cell(row, place), shape->columns[i].pattern))
            place++;
        if (place == named.width)
            return false;
        named.places[i] = place;
    }
    *shape = named;
    return true;
}

/* A row with one bad value is still data, so that it is reported and not taken for a title. */
static bool shape_find_data(struct shape *shape, const char *text)
{
    g_autoptr(GArray) rows = sheet_read(text, shape->delimiter, HEAD_ROWS_MAX);
    for (shape->first = 0; shape->first < rows->len; shape->first++) {
        const struct row *row = &g_array_index(rows, struct row, shape->first);
        if (row_numbers(row) >= TABLE_COLUMNS - 1)
            return true;
        shape_read_header(shape, row);
    }
    return false;
}

/* The comma comes last, since under any other delimiter it may be a decimal one. */
static bool shape_find(struct shape *shape, const struct table_column *columns, const char *text)
{
    for (const char *delimiter = ";\t|,"; *delimiter; delimiter++) {
        *shape = (struct shape){ columns, *delimiter, 0, TABLE_COLUMNS, { 0, 1, 2 } };
        if (shape_find_data(shape, text))
            return true;
    }
    return false;
}

static char *shape_read_row(const struct shape *shape, const struct row *row, double *values)
{
    const struct table_column *columns = shape->columns;
    if (row_width(row) > shape->width)
        return g_strdup_printf("line %zu: has %d values; give only %s, %s and %s, or name those "
                               "columns in a header",
                               row->line, row_width(row), columns[0].name, columns[1].name,
                               columns[2].name);
    for (int i = 0; i < TABLE_COLUMNS; i++) {
        const char *cell = row_cell(row, shape->places[i]);
        if (!cell_number(cell, &values[i]) || values[i] < columns[i].min ||
            values[i] > columns[i].max || (columns[i].whole && values[i] != floor(values[i])))
            return g_strdup_printf("line %zu: %s is \"%.60s\", not a %snumber from %.0f to %.0f",
                                   row->line, columns[i].name, cell,
                                   columns[i].whole ? "whole " : "", columns[i].min,
                                   columns[i].max);
    }
    return NULL;
}

static GArray *table_parse(const char *text, const struct table_column *columns, char **fault)
{
    struct shape shape;
    if (!shape_find(&shape, columns, text)) {
        *fault = g_strdup_printf("has no rows of %s, %s and %s", columns[0].name, columns[1].name,
                                 columns[2].name);
        return NULL;
    }
    g_autoptr(GArray) rows = sheet_read(text, shape.delimiter, SIZE_MAX);
    g_autoptr(GArray) table = g_array_new(false, false, sizeof(struct table_row));
    for (size_t i = shape.first; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        struct table_row read = { row->line };
        *fault = shape_read_row(&shape, row, read.values);
        if (*fault)
            return NULL;
        g_array_append_val(table, read);
    }
    return g_steal_pointer(&table);
}

GArray *table_load(const char *path, const struct table_column columns[static TABLE_COLUMNS],
                   char **fault)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, &length, &error))
        *fault = g_strconcat("cannot be read: ", error->message, NULL);
    else if (strlen(text) < length)
        *fault = g_strdup("is not UTF-8 text; save it as \"CSV UTF-8\"");
    else
        return table_parse(text, columns, fault);
    return NULL;
}
