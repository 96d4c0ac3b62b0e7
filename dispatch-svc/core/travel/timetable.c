/* Packs wanted legs into few tables, and finds them there again. */
#include "core/travel/timetable.h"

#include "base/geohash.h"

enum { WANTS_MAX = 200000 };

/* Added to the estimate where the map has no way. It puts that car behind any that can come, and
 * keeps it out of any promise, but still lets it be asked: the map may be wrong. */
static const double no_way_s = 3600;

/* Points within a few centimetres are one site. */
struct site {
    uint64_t cell; /* first, as the key; neighbours sort close together */
    struct point point;
    GSList *rows; /* where it is a source, newest first */
};

struct row {
    size_t table, index;
};

struct want {
    struct site *from, *to;
};

static void site_free(void *item)
{
    struct site *site = item;
    g_slist_free_full(site->rows, g_free);
    g_free(site);
}

static struct site *timetable_site(struct timetable *timetable, struct point point)
{
    uint64_t cell = geohash_encode(point, GEOHASH_MAX_PRECISION).bits;
    struct site *site = g_hash_table_lookup(timetable->sites, &cell);
    if (!site) {
        site = g_new(struct site, 1);
        *site = (struct site){ cell, point };
        g_hash_table_add(timetable->sites, site);
    }
    return site;
}

/* Returns whether any table has a place for the leg. `time_s` is NAN unless one has its time. */
static bool timetable_find(const struct timetable *timetable, struct want want, double *time_s)
{
    bool placed = false;
    *time_s = NAN;
    for (const GSList *at = want.from->rows; at && isnan(*time_s); at = at->next) {
        const struct row *row = at->data;
        const struct road_table *table = &timetable->tables[row->table];
        void *column = NULL;
        if (!g_hash_table_lookup_extended(timetable->columns[row->table], want.to, NULL, &column))
            continue;
        placed = true;
        size_t cell = row->index * table->destination_count + GPOINTER_TO_SIZE(column);
        *time_s = table->durations_s ? table->durations_s[cell] : NAN;
    }
    return placed;
}

static double timetable_time_s(struct travel_model *travel, struct place from, struct place to)
{
    struct timetable *timetable = (struct timetable *)travel;
    struct want want = { timetable_site(timetable, from.point),
                         timetable_site(timetable, to.point) };
    double time_s = 0;
    if (want.from != want.to && !timetable_find(timetable, want, &time_s) &&
        timetable->wants->len < WANTS_MAX)
        g_array_append_val(timetable->wants, want);

    timetable->estimated_count += isnan(time_s) ? 1 : 0;
    timetable->known_count += isnan(time_s) ? 0 : 1;
    if (isfinite(time_s))
        return time_s;
    return travel_estimate(from.point, to.point).duration_s + (isnan(time_s) ? 0 : no_way_s);
}

struct timetable *timetable_new(void)
{
    struct timetable *timetable = g_new0(struct timetable, 1);
    timetable->travel.time_s = timetable_time_s;
    timetable->sites = g_hash_table_new_full(g_int64_hash, g_int64_equal, site_free, NULL);
    timetable->wants = g_array_new(false, false, sizeof(struct want));
    return timetable;
}

void timetable_free(struct timetable *timetable)
{
    for (size_t i = 0; i < timetable->table_count; i++) {
        g_free(timetable->tables[i].sources);
        g_free(timetable->tables[i].destinations);
        g_free(timetable->tables[i].durations_s);
        g_hash_table_destroy(timetable->columns[i]);
    }
    g_hash_table_destroy(timetable->sites);
    g_array_free(timetable->wants, true);
    g_free(timetable);
}

static bool timetable_begin_table(struct timetable *timetable, size_t size)
{
    if (timetable->table_count == ROAD_TABLES_MAX)
        return false;
    timetable->columns[timetable->table_count] = g_hash_table_new(NULL, NULL);
    timetable->tables[timetable->table_count++] =
        (struct road_table){ g_new(struct point, size), g_new(struct point, size) };
    return true;
}

/* Into the newest table. False if that has no room. */
static bool timetable_place(struct timetable *timetable, struct want want, size_t size)
{
    size_t newest = timetable->table_count - 1;
    struct road_table *table = &timetable->tables[newest];
    GHashTable *columns = timetable->columns[newest];
    bool new_row = !want.from->rows || ((struct row *)want.from->rows->data)->table != newest;
    bool new_column = !g_hash_table_contains(columns, want.to);
    if (table->source_count + new_row + table->destination_count + new_column > size)
        return false;
    if (new_row) {
        struct row row = { newest, table->source_count };
        want.from->rows = g_slist_prepend(want.from->rows, g_memdup2(&row, sizeof row));
        table->sources[table->source_count++] = want.from->point;
    }
    if (new_column) {
        g_hash_table_insert(columns, want.to, GSIZE_TO_POINTER(table->destination_count));
        table->destinations[table->destination_count++] = want.to->point;
    }
    return true;
}

static void road_table_blank(struct road_table *table)
{
    size_t cells = table->source_count * table->destination_count;
    table->durations_s = g_new(double, cells);
    for (size_t i = 0; i < cells; i++)
        table->durations_s[i] = NAN;
}

static int want_by_destination(const void *one, const void *other)
{
    uint64_t cell = ((const struct want *)one)->to->cell;
    uint64_t other_cell = ((const struct want *)other)->to->cell;
    return (cell > other_cell) - (cell < other_cell);
}

/* Into a table from `first` on. False if there can be no more tables.
 *
 * Legs wanted after a first run are between a shared car's stops, and their times will make the
 * next run try other orders. Asking both ways gives all of those, mostly from the same points. */
static bool timetable_add(struct timetable *timetable, struct want want, size_t first, size_t size)
{
    if (timetable->table_count == first || !timetable_place(timetable, want, size)) {
        if (!timetable_begin_table(timetable, size))
            return false;
        timetable_place(timetable, want, size);
    }
    if (first > 0)
        timetable_place(timetable, (struct want){ want.to, want.from }, size);
    return true;
}

/* Riders near each other have the same cars around them, and so share a table's sources. */
void timetable_extend(struct timetable *timetable, size_t size)
{
    size_t first = timetable->table_count;
    g_array_sort(timetable->wants, want_by_destination);
    for (size_t i = 0; i < timetable->wants->len; i++) {
        struct want want = g_array_index(timetable->wants, struct want, i);
        if (!timetable_find(timetable, want, &(double){ 0 }) &&
            !timetable_add(timetable, want, first, size))
            break;
    }
    g_array_set_size(timetable->wants, 0);
    for (size_t i = first; i < timetable->table_count; i++)
        road_table_blank(&timetable->tables[i]);
}
