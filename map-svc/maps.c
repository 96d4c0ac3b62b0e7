/* The work behind these is done in sql/functions/map/maps.sql. */
#include "maps.h"

#include "api/domain/city.h"

struct map_input {
    const char *city;
};

static const struct field map_fields[] = { FIELD(struct map_input, city, .max = CITY_ID_MAX) };
const struct schema map_schema = SCHEMA(struct map_input, map_fields);

static struct gauge gauges[] = {
    { "maps", { "flagfall_maps", METRIC_GAUGE, "Cities that have a map." REPEATED } },
    { "learned_trips",
      { "flagfall_learned_trips", METRIC_GAUGE, "Trips that speeds were learned from." REPEATED } },
    { 0 },
};

const struct sql_gauges map_gauges = { "map.census", gauges };
