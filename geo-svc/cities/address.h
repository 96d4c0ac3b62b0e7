/* The city or zone that a request's path names. */
#pragma once

#include "cities/city_index.h"
#include "cities/zone_index.h"
#include "io/request.h"

struct address {
    const char *id; /* of the city */
    const char *zone;
};

/* The inputs of the routes under a city's path, and under a zone's. Both fill a struct address. */
extern const struct schema city_id_schema, zone_id_schema;

/* These return what such a request names, or NULL if there is no such city or zone. */
const struct city *city_named(const struct request *request);
const struct zone *zone_named(const struct request *request);
