/* geo-svc's handlers, their inputs, and its jobs. */
#pragma once

#include "io/http/router.h"
#include "io/postgres/postgres.h"
#include "io/process/job.h"

extern const struct schema nearby_schema, searches_schema;
struct next nearby_get(struct request *request, const void *input);
struct next searches_post(struct request *request, const void *input);

extern const struct schema city_schema, city_id_schema;
struct next city_put(struct request *request, const void *input);
struct next city_get(struct request *request, const void *input);
struct next cities_get(struct request *request, const void *input);

extern const struct schema zone_id_schema;
struct next zone_put(struct request *request, const void *input);
struct next zone_get(struct request *request, const void *input);
struct next zones_get(struct request *request, const void *input);
struct next queue_get(struct request *request, const void *input);
struct next queue_head_post(struct request *request, const void *input);

extern const struct schema fleet_schema;
struct next fleet_get(struct request *request, const void *input);
struct next city_outline_get(struct request *request, const void *input);

extern const struct schema span_schema;
struct next trail_post(struct request *request, const void *input);
struct next trail_held_post(struct request *request, const void *input);

extern const struct schema tracker_schema, tracker_id_schema, trackers_schema;
extern struct job trackers_job;
struct next tracker_post(struct request *request, const void *input);
struct next tracker_delete(struct request *request, const void *input);
struct next track_post(struct request *request, const void *input);

extern const struct schema collected_schema, alarm_places_schema, has_reported_schema;
struct next alarm_places_post(struct request *request, const void *input);
struct next has_reported_post(struct request *request, const void *input);

extern const struct schema city_lookup_schema;
struct next place_get(struct request *request, const void *input);
struct next city_lookup_post(struct request *request, const void *input);

/* The city that a request with city_id_schema names, and the zone for zone_id_schema; or NULL. */
const struct city *city_named(const struct request *request);
const struct zone *zone_named(const struct request *request);

extern const struct schema snapshot_schema, supply_schema;
struct next demand_map_get(struct request *request, const void *input);
struct next snapshots_due_post(struct request *request, const void *input);
struct next snapshot_post(struct request *request, const void *input);
struct next supply_post(struct request *request, const void *input);

extern const struct schema states_schema, positions_schema, epoch_schema;
struct next states_post(struct request *request, const void *input);
struct next positions_post(struct request *request, const void *input);
struct next epoch_post(struct request *request, const void *input);
struct next driver_counts_get(struct request *request, const void *input);

/* After a write to a city or zone: replies with its refusal, or else brings this copy up to date.
 * These two use the request's state. */
struct next await_sync_after_write(struct request *request, const struct row *row,
                                   request_step then);
struct next await_neighbours(struct request *request, request_step then);

/* Runs the SQL function that the route's variant names. */
struct next city_or_zone_delete(struct request *request, const void *input);

/* Takes these drivers out of their queues: {driver: when their turn ended}, or NULL. */
struct next reply_turns_ended(struct request *request, json_t *turns);

extern const struct schema timezone_schema;
struct next timezone_post(struct request *request, const void *input);
struct next erasure_post(struct request *request, const void *input);

extern struct job city_sync_job, membership_job, snapshots_job, sweep_job, home_sweep_job;
