/* Packs the legs that were asked for into few tables, and looks them up there afterwards. */
#include "travel/core/leg_cache.h"

#include "base/geohash.h"

enum { WANTED_LEGS_MAX = 200000 };

/* Points within a few centimetres are one site. */
struct site {
    uint64_t cell; /* must be first, as the hash key; neighbours sort close together */
    struct point point;
    GSList *rows; /* the table rows that have it as their source, newest first */
};

struct row {
    size_t table, index;
};

struct wanted_leg {
    struct site *from, *to;
};

static void site_free(void *item)
{
    struct site *site = item;
    g_slist_free_full(site->rows, g_free);
    g_free(site);
}

static struct site *leg_cache_site(struct leg_cache *cache, struct point point)
{
    uint64_t cell = geohash_encode(point, GEOHASH_MAX_PRECISION).bits;
    struct site *site = g_hash_table_lookup(cache->sites, &cell);
    if (!site) {
        site = g_new(struct site, 1);
        *site = (struct site){ cell, point };
        g_hash_table_add(cache->sites, site);
    }
    return site;
}

/* Returns whether any table has a place for the leg. `time_s` is NAN unless one has its time. */
static bool leg_cache_find(const struct leg_cache *cache, struct wanted_leg leg, double *time_s)
{
    bool placed = false;
    *time_s = NAN;
    for (const GSList *at = leg.from->rows; at && isnan(*time_s); at = at->next) {
        const struct row *row = at->data;
        const struct travel_table *table = &cache->tables[row->table];
        void *column = NULL;
        if (!g_hash_table_lookup_extended(cache->columns[row->table], leg.to, NULL, &column))
            continue;
        placed = true;
        size_t cell = row->index * table->destination_count + GPOINTER_TO_SIZE(column);
        *time_s = table->durations_s ? table->durations_s[cell] : NAN;
    }
    return placed;
}

double leg_cache_ask(struct leg_cache *cache, struct point from, struct point to)
{
    struct wanted_leg leg = { leg_cache_site(cache, from), leg_cache_site(cache, to) };
    double time_s = 0;
    if (leg.from != leg.to && !leg_cache_find(cache, leg, &time_s) &&
        cache->wanted->len < WANTED_LEGS_MAX)
        g_array_append_val(cache->wanted, leg);
    cache->estimated_count += isnan(time_s) ? 1 : 0;
    cache->known_count += isnan(time_s) ? 0 : 1;
    return time_s;
}

static double leg_cache_time_s(struct travel_model *travel, struct place from, struct place to)
{
    double time_s = leg_cache_ask((struct leg_cache *)travel, from.point, to.point);
    if (isnan(time_s))
        return travel_estimate(from.point, to.point).duration_s;
    return isfinite(time_s) ? time_s : travel_without_route_s(from.point, to.point);
}

struct leg_cache *leg_cache_new(void)
{
    struct leg_cache *cache = g_new0(struct leg_cache, 1);
    cache->travel.time_s = leg_cache_time_s;
    cache->sites = g_hash_table_new_full(g_int64_hash, g_int64_equal, site_free, NULL);
    cache->wanted = g_array_new(false, false, sizeof(struct wanted_leg));
    return cache;
}

void leg_cache_free(struct leg_cache *cache)
{
    for (size_t i = 0; i < cache->table_count; i++) {
        g_free(cache->tables[i].sources);
        g_free(cache->tables[i].destinations);
        g_free(cache->tables[i].durations_s);
        g_hash_table_destroy(cache->columns[i]);
    }
    g_hash_table_destroy(cache->sites);
    g_array_free(cache->wanted, true);
    g_free(cache);
}

static bool leg_cache_begin_table(struct leg_cache *cache, size_t size)
{
    if (cache->table_count == TRAVEL_TABLES_MAX)
        return false;
    cache->columns[cache->table_count] = g_hash_table_new(NULL, NULL);
    cache->tables[cache->table_count++] =
        (struct travel_table){ g_new(struct point, size), g_new(struct point, size) };
    return true;
}

/* Puts the leg into the newest table. Returns false if that has no room. */
static bool leg_cache_place(struct leg_cache *cache, struct wanted_leg leg, size_t size)
{
    size_t newest = cache->table_count - 1;
    struct travel_table *table = &cache->tables[newest];
    GHashTable *columns = cache->columns[newest];
    bool new_row = !leg.from->rows || ((struct row *)leg.from->rows->data)->table != newest;
    bool new_column = !g_hash_table_contains(columns, leg.to);
    if (table->source_count + new_row + table->destination_count + new_column > size)
        return false;
    if (new_row) {
        struct row row = { newest, table->source_count };
        leg.from->rows = g_slist_prepend(leg.from->rows, g_memdup2(&row, sizeof row));
        table->sources[table->source_count++] = leg.from->point;
    }
    if (new_column) {
        g_hash_table_insert(columns, leg.to, GSIZE_TO_POINTER(table->destination_count));
        table->destinations[table->destination_count++] = leg.to->point;
    }
    return true;
}

static void travel_table_blank(struct travel_table *table)
{
    size_t cells = table->source_count * table->destination_count;
    table->durations_s = g_new(double, cells);
    for (size_t i = 0; i < cells; i++)
        table->durations_s[i] = NAN;
}

static int leg_compare_destinations(const void *one, const void *other)
{
    uint64_t cell = ((const struct wanted_leg *)one)->to->cell;
    uint64_t other_cell = ((const struct wanted_leg *)other)->to->cell;
    return (cell > other_cell) - (cell < other_cell);
}

/* Puts the leg into a table numbered `first` or later. Returns false if no more tables are allowed.
 *
 * Legs that are wanted after the first run lie between a shared car's stops, and their times will
 * make the next run try other orders. Asking for both directions covers those orders, mostly with
 * the same points. */
static bool leg_cache_add(struct leg_cache *cache, struct wanted_leg leg, size_t first, size_t size)
{
    if (cache->table_count == first || !leg_cache_place(cache, leg, size)) {
        if (!leg_cache_begin_table(cache, size))
            return false;
        leg_cache_place(cache, leg, size);
    }
    if (first > 0)
        leg_cache_place(cache, (struct wanted_leg){ leg.to, leg.from }, size);
    return true;
}

/* Legs are sorted by destination, because riders near each other have the same cars around them and
 * so can share a table's sources. */
void leg_cache_add_tables(struct leg_cache *cache, size_t size)
{
    size_t first = cache->table_count;
    g_array_sort(cache->wanted, leg_compare_destinations);
    for (size_t i = 0; i < cache->wanted->len; i++) {
        struct wanted_leg leg = g_array_index(cache->wanted, struct wanted_leg, i);
        if (!leg_cache_find(cache, leg, &(double){ 0 }) && !leg_cache_add(cache, leg, first, size))
            break;
    }
    g_array_set_size(cache->wanted, 0);
    for (size_t i = first; i < cache->table_count; i++)
        travel_table_blank(&cache->tables[i]);
}
