/* map-svc's routes and start-up. It serves each city's street map: routes, addresses and tiles. It
 * also learns the streets' speeds. */
#include "addresses/routes.h"
#include "io/daemon.h"
#include "io/postgres/command.h"
#include "io/postgres/gauges.h"
#include "learning/lessons.h"
#include "maps.h"
#include "routing/routes.h"
#include "tiles/routes.h"
#include "travel/maps/map_sync.h"
#include "travel/travel_times.h"

#define OPERATOR ROLE_OPERATOR

// clang-format off
static const struct route map_routes[] = {
    { "GET",    "/v1/routes",             ROLE_ANY, &route_schema,        route_get, .quiet = true },
    { "POST",   "/v1/travel-times",       OPERATOR, &travel_times_schema, travel_times_post,
      .at_once = 32, .changes_nothing = true, .quiet = true },
    { "GET",    "/v1/addresses",          ROLE_ANY, &address_schema,      addresses_get, .quiet = true },
    { "GET",    "/v1/tiles/{z}/{x}/{y}",  ROLE_NONE, &tile_schema,        tile_get, .quiet = true },

    { "GET",    "/v1/maps/{city}",        ROLE_ANY, &map_schema, sql_read, "map.map_get" },
    { "DELETE", "/v1/maps/{city}",        OPERATOR, &map_schema, sql_read, "map.map_delete" },
    { "DELETE", "/v1/maps/{city}/speeds", OPERATOR, &map_schema, sql_read, "map.speeds_delete" },

    { "POST", "/internal/gaps",           ROLE_SERVICE, &gaps_schema,   gaps_post, .quiet = true, .body_max = INTERNAL_BODY_MAX },
    { "POST", "/internal/lessons/due",    ROLE_SERVICE, &no_input,      sql_read, "map.lessons_due", .quiet = true },
    { "POST", "/internal/lessons",        ROLE_SERVICE, &lesson_schema, lesson_post, .quiet = true, .body_max = INTERNAL_BODY_MAX },
    { "GET",  "/internal/maps",           ROLE_SERVICE, &no_input, served_maps_get, .quiet = true },
    { "GET",  "/internal/census",         ROLE_SERVICE, &no_input, sql_gauges_get, .quiet = true, .at_once = 4 },
    { 0 },
};
// clang-format on

/* The maps are in memory, so the daemon goes on serving them while PostgreSQL is down. */
static bool map_is_ready(void)
{
    return true;
}

static void map_start(void)
{
    static const struct map_layer *const layers[] = { &address_layer, &drawing_layer, NULL };
    travel_start(layers);
    tiles_start();
    sql_gauges_start(&map_gauges);
}

int main(int argc, char **argv)
{
    static const struct daemon map = {
        .name = "map-svc",
        .summary = "Serves routes, addresses and tiles from each city's street map.",
        .more_settings = osrm_settings,
        .routes = map_routes,
        .is_ready = map_is_ready,
        .start = map_start,
    };
    return daemon_main(&map, argc, argv);
}
