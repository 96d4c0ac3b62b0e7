/* Feeds libcsv a line at a time, so that lines can be counted. */
#include "records/sheet.h"

#include <csv.h>
#include <stdbool.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct sheet {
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
static void sheet_on_cell(void *bytes, size_t length, void *context)
{
    struct sheet *sheet = context;
    g_autofree char *text = g_utf8_make_valid(length ? bytes : "", (gssize)length);
    g_ptr_array_add(sheet->open.cells, g_strstrip(g_utf8_normalize(text, -1, G_NORMALIZE_NFKC)));
}

static void sheet_on_row(int terminator, void *context)
{
    struct sheet *sheet = context;
    if (row_width(&sheet->open) > 0)
        g_array_append_val(sheet->rows, sheet->open);
    else
        row_clear(&sheet->open);
    sheet->open = (struct row){ sheet->line + 1, g_ptr_array_new_with_free_func(g_free) };
}

/* With its end, whichever of the three kinds that is. */
static size_t line_length(const char *text)
{
    size_t length = strcspn(text, "\r\n");
    return length + (strncmp(text + length, "\r\n", 2) == 0 ? 2 : text[length] != '\0');
}

GArray *sheet_read(const char *text, char delimiter, size_t rows_max)
{
    struct sheet sheet = { g_array_new(false, false, sizeof(struct row)),
                           { 1, g_ptr_array_new_with_free_func(g_free) } };
    g_array_set_clear_func(sheet.rows, row_clear);
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, delimiter);

    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    for (; *text && sheet.rows->len < rows_max; text += line_length(text)) {
        sheet.line++;
        csv_parse(&parser, text, line_length(text), sheet_on_cell, sheet_on_row, &sheet);
    }
    csv_fini(&parser, sheet_on_cell, sheet_on_row, &sheet);
    csv_free(&parser);
    row_clear(&sheet.open);
    return sheet.rows;
}
