/* Tries each delimiter, and takes as the header the early row that names the most columns. */
#include "input/trip_columns.h"

#include "input/cell.h"

enum { HEADER_ROWS_MAX = 50 };

/* Each pattern is for cell_title_matches(). */
static const struct {
    const char *name;
    const char *pattern;
} columns[COLUMN_COUNT] = {
    { "pickup_datetime", "^([tl]pep)?pickup(date)?time$" },
    { "dropoff_datetime", "^([tl]pep)?dropoff(date)?time$" },
    { "pickup_latitude", "^pickuplat(itude)?$" },
    { "pickup_longitude", "^pickup(longitude|long?|lng)$" },
    { "dropoff_latitude", "^dropofflat(itude)?$" },
    { "dropoff_longitude", "^dropoff(longitude|long?|lng)$" },
    { "passenger_count", "^passenger(s|count)$" },
};

const char *column_name(enum column column)
{
    return columns[column].name;
}

enum column column_from_title(const char *title)
{
    enum column column = 0;
    while (column < COLUMN_COUNT && !cell_title_matches(title, columns[column].pattern))
        column++;
    return column;
}

struct header_candidate {
    struct trip_columns layout;
    size_t line;
    int named;
    const char *repeated; /* a column that it names twice */
};

static struct header_candidate candidate_of(const struct row *row, char delimiter, size_t index)
{
    struct header_candidate candidate = { { delimiter, index, row_width(row) }, row->line };
    for (int column = 0; column < COLUMN_COUNT; column++)
        candidate.layout.places[column] = -1;
    for (int place = 0; place < candidate.layout.width; place++) {
        enum column column = column_from_title(row_cell(row, place));
        if (column == COLUMN_COUNT)
            continue;
        if (candidate.layout.places[column] >= 0)
            candidate.repeated = column_name(column);
        candidate.layout.places[column] = place;
        candidate.named++;
    }
    return candidate;
}

static char *candidate_fault(const struct header_candidate *header)
{
    if (header->named == 0)
        return g_strdup("has no header: add a line that names the columns pickup_datetime, "
                        "dropoff_datetime, pickup_latitude, pickup_longitude, dropoff_latitude "
                        "and dropoff_longitude");
    if (header->repeated)
        return g_strdup_printf("line %zu: two columns are %s; rename or remove one", header->line,
                               header->repeated);
    for (int column = 0; column < COLUMN_PASSENGERS; column++)
        if (header->layout.places[column] < 0)
            return g_strdup_printf("line %zu: the header has no %s; give that column this name",
                                   header->line, column_name(column));
    return NULL;
}

char *trip_columns_find(const char *text, struct trip_columns *layout)
{
    struct header_candidate best = { 0 };
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        g_autoptr(GArray) rows = csv_rows_parse(text, *delimiter, HEADER_ROWS_MAX);
        for (size_t i = 0; i < rows->len && best.named < COLUMN_COUNT; i++) {
            struct header_candidate next =
                candidate_of(&g_array_index(rows, struct row, i), *delimiter, i);
            if (next.named > best.named)
                best = next;
        }
    }
    *layout = best.layout;
    return candidate_fault(&best);
}
