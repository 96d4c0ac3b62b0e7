/* Reads the nodes of the streets from the demo city's embedded map. The ways between them are
 * map-svc's business, which is given the same file. */
#include "demo/places.h"

#include <string.h>

#include "base/assertion.h"
#include "base/embedded.h"

extern const struct embedded demo_files[];

static GArray *places;

struct reading {
    GHashTable *nodes; /* points by id */
    GArray *way;       /* the points of the way that is being read */
};

/* The file gives each element's attributes in the usual order: a node's id, lat and lon, and a
 * tag's key before its value. A way's tags follow its nodes. */
static void reading_on_element(GMarkupParseContext *parser, const char *element, const char **names,
                               const char **values, void *context, GError **error)
{
    struct reading *reading = context;
    if (strcmp(element, "node") == 0) {
        struct point point = { g_ascii_strtod(values[1], NULL), g_ascii_strtod(values[2], NULL) };
        g_hash_table_insert(reading->nodes, g_strdup(values[0]), g_memdup2(&point, sizeof point));
    } else if (strcmp(element, "way") == 0) {
        g_array_set_size(reading->way, 0);
    } else if (strcmp(element, "nd") == 0) {
        g_array_append_vals(reading->way, g_hash_table_lookup(reading->nodes, values[0]), 1);
    } else if (strcmp(element, "tag") == 0 && strcmp(values[0], "highway") == 0) {
        g_array_append_vals(places, reading->way->data, reading->way->len);
    }
}

void places_load(void)
{
    static const GMarkupParser handlers = { .start_element = reading_on_element };
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GArray) way = g_array_new(false, false, sizeof(struct point));
    struct reading reading = { nodes, way };
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&handlers, 0, &reading, NULL);
    places = g_array_new(false, false, sizeof(struct point));
    g_markup_parse_context_parse(parser, embedded_find(demo_files, "streets.osm")->text, -1, NULL);
    ASSERT(places->len > 0);
}

struct point places_pick(GRand *random)
{
    return g_array_index(places, struct point, g_rand_int_range(random, 0, (int)places->len));
}
