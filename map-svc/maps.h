/* What is said of the stored maps: the path that names one, and the gauges that count them. */
#pragma once

#include "api/schema.h"
#include "io/postgres/gauges.h"

extern const struct schema map_schema;
extern const struct sql_gauges map_gauges;
