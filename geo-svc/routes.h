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

extern const struct schema states_schema, positions_schema;
struct next states_post(struct request *request, const void *input);
struct next positions_post(struct request *request, const void *input);
struct next epoch_post(struct request *request, const void *input);
struct next census_get(struct request *request, const void *input);

/* Brings the atlas up to date with PostgreSQL. Uses the request's state. */
struct next await_atlas(struct request *request, request_step then);

extern struct job atlas_job, sweep_job;
