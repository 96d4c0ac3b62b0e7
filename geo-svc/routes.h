/* geo-svc's handlers, their inputs, and its jobs. */
#pragma once

#include "io/job.h"
#include "io/router.h"

extern const struct schema nearby_schema, searches_schema;
struct next nearby_get(struct request *request, const void *input);
struct next searches_post(struct request *request, const void *input);

extern const struct schema city_schema, city_id_schema;
struct next city_put(struct request *request, const void *input);
struct next city_get(struct request *request, const void *input);
struct next city_delete(struct request *request, const void *input);
struct next cities_get(struct request *request, const void *input);
struct next place_get(struct request *request, const void *input);
struct next place_city_post(struct request *request, const void *input);

/* The city that a request with city_id_schema names, or NULL. */
const struct city *city_named(const struct request *request);

extern const struct schema outlook_schema, supply_schema;
struct next demand_map_get(struct request *request, const void *input);
struct next outlooks_due_post(struct request *request, const void *input);
struct next outlook_post(struct request *request, const void *input);
struct next supply_post(struct request *request, const void *input);

extern const struct schema states_schema, positions_schema;
struct next states_post(struct request *request, const void *input);
struct next positions_post(struct request *request, const void *input);
struct next epoch_post(struct request *request, const void *input);
struct next census_get(struct request *request, const void *input);

/* Brings the atlas up to date with PostgreSQL. Uses the request's state. */
struct next await_atlas(struct request *request, request_step then);

extern struct job atlas_job, outlooks_job, sweep_job;
