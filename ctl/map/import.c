/* flagfall map import: makes a city's map from an OpenStreetMap file, and stores it in one
 * transaction. So whatever goes wrong, the old map goes on being served. */
#include <stdio.h>

#include "base/embedded.h"
#include "client/api_client.h"
#include "command/command.h"
#include "database/connection.h"
#include "io/postgres/schema_version.h"
#include "map-import/addresses/addresses.h"
#include "map-import/drawing/drawing.h"
#include "map-import/streets/streets.h"
#include "map/city_outline.h"
#include "map/progress.h"
#include "map/serving.h"
#include "roads/roads.h"

/* In hex, as a backup writes it, this is still less than PostgreSQL's largest value. */
enum { LAYER_MAX_MB = 400 };

static const struct layer_maker {
    const char *name, *stage;
    GBytes *(*build)(const struct extract *extract, GString *summary);
} makers[] = {
    { "streets", "Joining the streets", streets_layer_build },
    { "addresses", "Collecting the addresses", addresses_layer_build },
    { "drawing", "Drawing the map", drawing_layer_build },
};

enum { LAYER_COUNT = G_N_ELEMENTS(makers) };

static double margin_km;

static const struct setting import_settings[] = {
    SETTING("margin-km", margin_km,
            "How far around the city to keep streets, for rides that leave it.", .fallback = "15",
            .max = 200, .flag_only = true),
    { 0 },
};

struct import {
    const char *city, *path;
    struct city_outline outline;
    struct map_box box;
    GBytes *layers[LAYER_COUNT];
    GString *summary;
    double street_m;
    struct pg_conn *session;
};

static char *box_describe(struct map_box box)
{
    struct point least = map_point_degrees(box.least), most = map_point_degrees(box.most);
    return g_strdup_printf("latitudes %.3f to %.3f and longitudes %.3f to %.3f", least.lat,
                           most.lat, least.lon, most.lon);
}

/* Says why the file gave the city no streets. */
static char *import_explain_miss(const struct import *import, const struct extract *extract)
{
    if (extract->in_file[OSM_NODE] == 0)
        return g_strdup("has no nodes, so nothing in it has a position");
    if (extract->in_file[OSM_WAY] == 0)
        return g_strdup("has nodes but no ways, so it may be cut off; download it again");
    g_autofree char *file = box_describe(extract->file_box),
                    *city = box_describe(import->outline.box);
    return g_strdup_printf("has no street for cars inside %s. The file covers %s, and the city %s",
                           import->city, file, city);
}

/* Also measures the streets. */
static bool import_covers_city(struct import *import)
{
    struct roads *roads = roads_open(import->layers[0]);
    bool covers = false;
    for (size_t i = 0; i < roads->point_count && !covers; i++)
        covers = city_outline_has(&import->outline, roads->points[i]);
    for (size_t i = 0; i < roads->segment_count; i++)
        import->street_m += roads->segments[i].length_m;
    roads_close(roads);
    return covers;
}

/* Returns how much of the city's box the file's nodes span, from 0 to 1. */
static double box_share_covered(struct map_box city, struct map_box file)
{
    double height = MIN(city.most.lat, file.most.lat) - MAX(city.least.lat, file.least.lat);
    double width = MIN(city.most.lon, file.most.lon) - MAX(city.least.lon, file.least.lon);
    return fmax(0, height) / (city.most.lat - city.least.lat) * fmax(0, width) /
           (city.most.lon - city.least.lon);
}

static char *import_make_layers(struct import *import, const struct extract *extract)
{
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        progress_begin(makers[i].stage, 0.5 + 0.12 * (double)i, 0.9);
        import->layers[i] = makers[i].build(extract, import->summary);
        if (i == 0 && !(import->layers[i] && import_covers_city(import)))
            return import_explain_miss(import, extract);
        if (g_bytes_get_size(import->layers[i]) > LAYER_MAX_MB * 1000 * 1000)
            return g_strdup_printf("gives over %d MB of %s; make the city or --margin-km smaller",
                                   LAYER_MAX_MB, makers[i].name);
    }
    if (box_share_covered(import->outline.box, extract->file_box) < 0.5)
        g_string_append(import->summary, "The file covers less than half of the city. Rides "
                                         "beyond it are not quoted by the map.\n");
    return NULL;
}

/* Returns what is wrong with the file, for g_free(), or NULL. */
static char *import_read(struct import *import)
{
    char *fault = NULL;
    progress_begin("Reading the file", 0, 0.5);
    struct extract *extract = extract_read(import->path, import->box, progress_show, &fault);
    if (!extract)
        return fault;
    fault = import_make_layers(import, extract);
    extract_free(extract);
    return fault;
}

static char *box_as_array(struct map_box box)
{
    return g_strdup_printf("{%d,%d,%d,%d}", box.least.lat, box.least.lon, box.most.lat,
                           box.most.lon);
}

/* Does nothing once there has been a fault. Returns the number that the statement gives, if any. */
static int64_t import_run(const struct import *import, const char *sql,
                          const char *const *parameters, char **fault)
{
    json_auto_t *rows = *fault ? NULL : session_run(import->session, sql, parameters, fault);
    return g_ascii_strtoll(cell_text(rows, 0, 0) ?: "", NULL, 10);
}

/* Returns the map's version. */
static int64_t import_store(const struct import *import, char **fault)
{
    g_autofree char *street_km = g_strdup_printf("%.0f", import->street_m / 1000);
    g_autofree char *city_box = box_as_array(import->outline.box), *box = box_as_array(import->box);
    progress_begin("Storing the map", 0.86, 0.93);
    import_run(import, "BEGIN", NULL, fault);
    int64_t version =
        import_run(import, embedded_find(sql_files, "maps/store_map.sql")->text,
                   (const char *[]){ import->city, street_km, city_box, box, NULL }, fault);
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        g_autofree char *text = g_base64_encode(g_bytes_get_data(import->layers[i], NULL),
                                                g_bytes_get_size(import->layers[i]));
        import_run(import, embedded_find(sql_files, "maps/store_layer.sql")->text,
                   (const char *[]){ import->city, makers[i].name, text, NULL }, fault);
    }
    import_run(import, "COMMIT", NULL, fault);
    return version;
}

static int import_finish(struct import *import)
{
    g_autofree char *fault = import_read(import);
    progress_end();
    if (fault)
        return command_fail("%s %s. Nothing was changed.", import->path, fault);
    int64_t version = import_store(import, &fault);
    progress_end();
    if (fault)
        return command_fail("the map could not be stored: %s", fault);
    progress_begin("Loading it into the daemons", 0.93, 1);
    if (serving_await(import->city, "version", version) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    printf("The map of %s is being served.\n%sMap data © OpenStreetMap contributors.\n",
           import->city, import->summary->str);
    return EXIT_SUCCESS;
}

static void import_clear(struct import *import)
{
    city_outline_clear(&import->outline);
    for (size_t i = 0; i < LAYER_COUNT; i++)
        g_clear_pointer(&import->layers[i], g_bytes_unref);
    g_string_free(import->summary, true);
    g_clear_pointer(&import->session, session_close);
}

int map_import_main(int argc, char **argv)
{
    static const struct program program = {
        "flagfall map import",
        "Gives a city its streets, addresses and map tiles, from an OpenStreetMap file: .osm.pbf, "
        "or .osm, which may be compressed.\nThe file may cover a whole country. The new map "
        "replaces "
        "the old one, and keeps its learned speeds.",
        "CITY FILE",
        { import_settings, api_client_settings, serving_settings, database_url_settings },
    };
    char **operands = settings_load(&program, argc, argv);
    if (g_strv_length(operands) != 2)
        return command_fail("needs a city's id and a file; try --help");
    __attribute__((cleanup(import_clear))) struct import import = { operands[0], operands[1],
                                                                    city_outline_get(operands[0]),
                                                                    .summary = g_string_new("") };
    if (!import.outline.sides || !(import.session = database_connect(&program)))
        return EXIT_FAILURE;
    import.box = city_outline_box(&import.outline, margin_km * 1000);
    return import_finish(&import);
}
