/* geo-svc knows where drivers are, and which city and zones a point is in. This file lists its
 * settings, routes and jobs. README.md has a map of the rest. */
#include "api/domain/person.h"
#include "api/paging.h"
#include "cities/edit.h"
#include "cities/routes.h"
#include "cities/sync.h"
#include "demand/outlooks.h"
#include "demand/routes.h"
#include "drivers/epoch.h"
#include "drivers/routes.h"
#include "io/daemon.h"
#include "io/outbound/kafka.h"
#include "io/phones/link.h"
#include "io/postgres/command.h"
#include "queues/membership.h"
#include "queues/routes.h"
#include "reports/kafka_publisher.h"
#include "reports/locations.h"
#include "search/routes.h"
#include "settings.h"
#include "states/homes.h"
#include "states/intake.h"
#include "store/store.h"
#include "trackers/alarms.h"
#include "trackers/directory.h"
#include "trackers/messages.h"
#include "trails/reader.h"
#include "trails/writer.h"

enum { BOUNDARY_BODY_MAX = 16 * 1024 * 1024 };

struct geo_settings settings;

/* jemalloc reads this. Each report touches memory that has lain cold for seconds, and huge pages
 * make that a tenth cheaper. */
const char *malloc_conf = "thp:always";

static const struct setting geo_settings[] = {
    SETTING("fresh-s", settings.fresh_s,
            "Seconds without a fix after which a driver leaves search.", .fallback = "60", .min = 1,
            .max = 3600),
    SETTING("trail-days", settings.trail_days,
            "Days for which trails are kept, after the day that they were stored.",
            .fallback = "30", .min = 1, .max = 366),
    SETTING("public-url", settings.public_url,
            "This API's address as a phone sees it, for trackers' addresses.", .optional = true),
    SETTING("kafka-location-topic", settings.kafka_location_topic,
            "A Kafka topic that gets every fix.", .optional = true),
    { 0 },
};

// clang-format off
static const struct route geo_routes[] = {
    { "POST",   "/v1/locations",                      ROLE_DRIVER,                 NULL,                 location_post,
      .quiet = true, .feeds_meter = true, .on_driver_port = true },
    { "GET",    "/v1/drivers/me/link",                ROLE_DRIVER,                 NULL,                 link_get,
      .quiet = true, .feeds_meter = true, .on_driver_port = true, .is_link = true },
    { "POST",   "/v1/track/{secret}",                 ROLE_NONE,                   NULL,                 track_post,
      .quiet = true, .feeds_meter = true, .on_driver_port = true, .takes_4xx_as_final = true },
    { "POST",   "/v1/trackers",                       ROLE_OPERATOR,               &tracker_schema,      tracker_post },
    { "GET",    "/v1/trackers",                       ROLE_OPERATOR,               &trackers_schema,     sql_read, "geo.tracker_list" },
    { "DELETE", "/v1/trackers/{id}",                  ROLE_OPERATOR,               &tracker_id_schema,   tracker_delete },
    { "GET",    "/v1/nearby",                         ROLE_RIDER | ROLE_OPERATOR,  &nearby_schema,       nearby_get,
      .quiet = true, .at_once = 256 },
    { "GET",    "/v1/places",                         ROLE_ANY,                    &point_schema,        place_get,
      .quiet = true },
    { "GET",    "/v1/cities",                         ROLE_ANY,                    &page_schema,         cities_get },
    { "GET",    "/v1/cities/{id}",                    ROLE_ANY,                    &city_id_schema,      city_get },
    { "PUT",    "/v1/cities/{id}",                    ROLE_OPERATOR,               &city_schema,         city_put,
      .body_max = BOUNDARY_BODY_MAX, .at_once = 4, .edits = true },
    { "DELETE", "/v1/cities/{id}",                    ROLE_OPERATOR,               &city_id_schema,      city_or_zone_delete, "geo.city_delete" },
    { "GET",    "/v1/cities/{id}/drivers",            ROLE_OPERATOR,               &fleet_schema,        fleet_get, .quiet = true, .at_once = 8 },
    { "GET",    "/v1/cities/{id}/outline",            ROLE_ANY,                    &city_id_schema,      city_outline_get, .at_once = 64 },
    { "GET",    "/v1/cities/{id}/zones",              ROLE_ANY,                    &city_id_schema,      zones_get },
    { "GET",    "/v1/cities/{id}/zones/{zone}",       ROLE_ANY,                    &zone_id_schema,      zone_get },
    { "PUT",    "/v1/cities/{id}/zones/{zone}",       ROLE_OPERATOR,               &zone_id_schema,      zone_put,
      .body_max = BOUNDARY_BODY_MAX, .at_once = 4, .edits = true },
    { "DELETE", "/v1/cities/{id}/zones/{zone}",       ROLE_OPERATOR,               &zone_id_schema,      city_or_zone_delete, "geo.zone_delete" },
    { "GET",    "/v1/cities/{id}/zones/{zone}/queue", ROLE_DRIVER | ROLE_OPERATOR, &zone_id_schema,      queue_get,
      .quiet = true },
    { "GET",    "/v1/cities/{id}/demand",             ROLE_DRIVER | ROLE_OPERATOR, &city_id_schema,      demand_map_get,
      .quiet = true },

    { "POST",   "/internal/city",                     ROLE_SERVICE,                &city_lookup_schema,  city_lookup_post },
    { "POST",   "/internal/queue",                    ROLE_SERVICE,                &zone_id_schema,      queue_head_post,
      .quiet = true },
    { "POST",   "/internal/trails",                   ROLE_SERVICE,                &span_schema,         trail_post,
      .quiet = true, .at_once = 256, .body_max = INTERNAL_BODY_MAX },
    { "POST",   "/internal/trails/held",              ROLE_SERVICE,                &span_schema,         trail_held_post,
      .quiet = true, .urgent = true },
    { "POST",   "/internal/searches",                 ROLE_SERVICE,                &searches_schema,     searches_post,
      .quiet = true, .body_max = INTERNAL_BODY_MAX },
    { "POST",   "/internal/states",                   ROLE_SERVICE,                &states_schema,       states_post,
      .quiet = true, .body_max = INTERNAL_BODY_MAX },
    { "POST",   "/internal/positions",                ROLE_SERVICE,                &positions_schema,    positions_post,
      .quiet = true, .body_max = INTERNAL_BODY_MAX },
    { "POST",   "/internal/alarms",                   ROLE_SERVICE,                &collected_schema,    sql_read, "geo.tracker_alarms_hand_over",
      .quiet = true, .urgent = true },
    { "POST",   "/internal/alarms/places",            ROLE_SERVICE,                &alarm_places_schema, alarm_places_post,
      .quiet = true, .urgent = true },
    { "POST",   "/internal/sightings",                ROLE_SERVICE,                &has_reported_schema, has_reported_post },
    { "POST",   "/internal/supply",                   ROLE_SERVICE,                &supply_schema,       supply_post,
      .quiet = true },
    { "POST",   "/internal/outlooks",                 ROLE_SERVICE,                &outlook_schema,     outlook_post,
      .quiet = true, .body_max = 2 * (size_t)INTERNAL_BODY_MAX },
    { "POST",   "/internal/outlooks/due",             ROLE_SERVICE,                &no_input,            outlooks_due_post,
      .quiet = true },
    { "POST",   "/internal/timezone",                 ROLE_SERVICE,                &timezone_schema,     timezone_post },
    { "POST",   "/internal/exports",                  ROLE_SERVICE,                &export_schema,       sql_read, "geo.person_export" },
    { "POST",   "/internal/erasures",                 ROLE_SERVICE,                &erasure_schema,      erasure_post },
    { "POST",   "/internal/epoch",                    ROLE_SERVICE,                &epoch_schema,        epoch_post,
      .quiet = true },
    { "GET",    "/internal/census",                   ROLE_SERVICE,                &no_input,            driver_counts_get,
      .quiet = true },
    { 0 },
};
// clang-format on

static void geo_start(void)
{
    store_start();
    store_states_listen(links_wake);
    job_start(&city_sync_job);
    job_start(&epoch_job);
    kafka_publisher_start();
    trails_start();
    job_start(&membership_job);
    job_start(&outlooks_job);
    job_start(&sweep_job);
    job_start(&home_sweep_job);
    job_start(&trackers_job);
}

static bool geo_drain(void)
{
    trails_drain();
    return kafka_publisher_drain();
}

int main(int argc, char **argv)
{
    static const struct daemon geo = {
        .name = "geo-svc",
        .summary = "Takes drivers' locations, finds the nearest drivers, and keeps the cities.",
        .settings = geo_settings,
        .more_settings = kafka_settings,
        .routes = geo_routes,
        .has_driver_port = true,
        .is_ready = store_is_up,
        .unready = "Redis is down.",
        .start = geo_start,
        .drain = geo_drain,
    };
    return daemon_main(&geo, argc, argv);
}
