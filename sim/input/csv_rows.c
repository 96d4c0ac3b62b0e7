/* Feeds libcsv a line at a time, so that each row knows its line for error messages. */
#include "input/csv_rows.h"

#include <csv.h>
#include <stdbool.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct csv_reader {
    GArray *rows;
    struct row open;
    size_t line;
};

const char *row_cell(const struct row *row, int column)
{
    return column >= 0 && column < (int)row->cells->len ? row->cells->pdata[column] : "";
}

int row_width(const struct row *row)
{
    int width = (int)row->cells->len;
    while (width > 0 && !*row_cell(row, width - 1))
        width--;
    return width;
}

static void row_clear(void *row)
{
    g_ptr_array_unref(((struct row *)row)->cells);
}

/* The compatibility form turns no-break spaces and full-width digits into plain ones. */
static void reader_on_cell(void *bytes, size_t length, void *context)
{
    struct csv_reader *reader = context;
    g_autofree char *text = g_utf8_make_valid(length ? bytes : "", (gssize)length);
    g_ptr_array_add(reader->open.cells, g_strstrip(g_utf8_normalize(text, -1, G_NORMALIZE_NFKC)));
}

static void reader_on_row(int terminator, void *context)
{
    struct csv_reader *reader = context;
    if (row_width(&reader->open) > 0)
        g_array_append_val(reader->rows, reader->open);
    else
        row_clear(&reader->open);
    reader->open = (struct row){ reader->line + 1, g_ptr_array_new_with_free_func(g_free) };
}

/* The length includes the line's ending, whether that is CR, LF or both. */
static size_t line_length(const char *text)
{
    size_t length = strcspn(text, "\r\n");
    return length + (strncmp(text + length, "\r\n", 2) == 0 ? 2 : text[length] != '\0');
}

GArray *csv_rows_parse(const char *text, char delimiter, size_t rows_max)
{
    struct csv_reader reader = { g_array_new(false, false, sizeof(struct row)),
                                 { 1, g_ptr_array_new_with_free_func(g_free) } };
    g_array_set_clear_func(reader.rows, row_clear);
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, delimiter);

    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    for (; *text && reader.rows->len < rows_max; text += line_length(text)) {
        reader.line++;
        csv_parse(&parser, text, line_length(text), reader_on_cell, reader_on_row, &reader);
    }
    csv_fini(&parser, reader_on_cell, reader_on_row, &reader);
    csv_free(&parser);
    row_clear(&reader.open);
    return reader.rows;
}

char *csv_file_read(const char *path, char **fault)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, &length, &error))
        *fault = g_strconcat("cannot be read: ", error->message, NULL);
    else if (strlen(text) < length)
        *fault = g_strdup("is not UTF-8 text; save it as \"CSV UTF-8\"");
    else
        return g_steal_pointer(&text);
    return NULL;
}
