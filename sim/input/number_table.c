/* Tries each delimiter until one gives a row of numbers, and then reads every later row in the same
 * format. */
#include "input/number_table.h"

#include <math.h>

#include "input/cell.h"
#include "input/csv_rows.h"

enum { HEAD_ROWS_MAX = 50 };

struct table_format {
    const struct number_column *columns;
    char delimiter;
    size_t first; /* the index of the first row of data */
    int width;
    int places[NUMBER_COLUMNS];
};

static int row_numbers(const struct row *row)
{
    int count = 0;
    double number = 0;
    for (int i = 0; i < row_width(row); i++)
        count += cell_number(row_cell(row, i), &number);
    return count;
}

/* Takes the columns' places from the row, if it names them all. */
static bool format_read_header(struct table_format *format, const struct row *row)
{
    struct table_format named = *format;
    named.width = row_width(row);
    for (int i = 0; i < NUMBER_COLUMNS; i++) {
        int place = 0;
        while (place < named.width &&
               !cell_title_matches(row_cell(row, place), format->columns[i].pattern))
            place++;
        if (place == named.width)
            return false;
        named.places[i] = place;
    }
    *format = named;
    return true;
}

/* A row with one bad value is still data, so that it is reported and not taken for a title. */
static bool format_find_data(struct table_format *format, const char *text)
{
    g_autoptr(GArray) rows = csv_rows_parse(text, format->delimiter, HEAD_ROWS_MAX);
    for (format->first = 0; format->first < rows->len; format->first++) {
        const struct row *row = &g_array_index(rows, struct row, format->first);
        if (row_numbers(row) >= NUMBER_COLUMNS - 1)
            return true;
        format_read_header(format, row);
    }
    return false;
}

/* The comma is tried last, since in a file with another delimiter it may be a decimal comma. */
static bool format_find(struct table_format *format, const struct number_column *columns,
                        const char *text)
{
    for (const char *delimiter = ";\t|,"; *delimiter; delimiter++) {
        *format = (struct table_format){ columns, *delimiter, 0, NUMBER_COLUMNS, { 0, 1, 2 } };
        if (format_find_data(format, text))
            return true;
    }
    return false;
}

static char *format_read_row(const struct table_format *format, const struct row *row,
                             double *values)
{
    const struct number_column *columns = format->columns;
    if (row_width(row) > format->width)
        return g_strdup_printf("line %zu: has %d values; give only %s, %s and %s, or name those "
                               "columns in a header",
                               row->line, row_width(row), columns[0].name, columns[1].name,
                               columns[2].name);
    for (int i = 0; i < NUMBER_COLUMNS; i++) {
        const char *cell = row_cell(row, format->places[i]);
        if (!cell_number(cell, &values[i]) || values[i] < columns[i].min ||
            values[i] > columns[i].max || (columns[i].whole && values[i] != floor(values[i])))
            return g_strdup_printf("line %zu: %s is \"%.60s\", not a %snumber from %.0f to %.0f",
                                   row->line, columns[i].name, cell,
                                   columns[i].whole ? "whole " : "", columns[i].min,
                                   columns[i].max);
    }
    return NULL;
}

static GArray *table_parse(const char *text, const struct number_column *columns, char **fault)
{
    struct table_format format;
    if (!format_find(&format, columns, text)) {
        *fault = g_strdup_printf("has no rows of %s, %s and %s", columns[0].name, columns[1].name,
                                 columns[2].name);
        return NULL;
    }
    g_autoptr(GArray) rows = csv_rows_parse(text, format.delimiter, SIZE_MAX);
    g_autoptr(GArray) table = g_array_new(false, false, sizeof(struct number_row));
    for (size_t i = format.first; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        struct number_row read = { row->line };
        *fault = format_read_row(&format, row, read.values);
        if (*fault)
            return NULL;
        g_array_append_val(table, read);
    }
    return g_steal_pointer(&table);
}

GArray *number_table_load(const char *path,
                          const struct number_column columns[static NUMBER_COLUMNS], char **fault)
{
    g_autofree char *text = csv_file_read(path, fault);
    return text ? table_parse(text, columns, fault) : NULL;
}
