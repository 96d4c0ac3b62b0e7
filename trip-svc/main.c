/* trip-svc: trips, offers and drivers, and the history of each. */
#include "api/domain/person.h"
#include "api/paging.h"
#include "drivers/outbox.h"
#include "events/deliveries.h"
#include "events/webhooks.h"
#include "io/daemon.h"
#include "io/outbound/kafka.h"
#include "monitoring/outcomes.h"
#include "routes.h"
#include "streams/notices.h"
#include "writes.h"

struct peer *geo_svc, *map_svc;
static const char *geo_url, *map_url;

static const struct setting trip_settings[] = {
    PEER_SETTING(geo, geo_url),
    PEER_SETTING(map, map_url),
    SETTING("webhook-networks", webhook_networks,
            "Private networks that webhooks may reach, such as 10.0.0.0/8, separated by commas.",
            .optional = true),
    SETTING("kafka-topic", kafka_topic, "The Kafka topic that gets every event.",
            .fallback = "flagfall.events"),
    { 0 },
};

#define DRIVER ROLE_DRIVER
#define OPERATOR ROLE_OPERATOR
#define MERCHANT ROLE_MERCHANT
#define PARTIES (ROLE_RIDER | ROLE_DRIVER | ROLE_MERCHANT | ROLE_OPERATOR)

// clang-format off
static const struct route trip_routes[] = {
    { "POST", "/v1/offers/{offer_id}/accept",  DRIVER,   &offer_schema,       offer_accept, "accept" },
    { "POST", "/v1/offers/{offer_id}/decline", DRIVER,   &offer_schema,       sql_write, "trips.offer_decline" },
    { "POST", "/v1/offers/{offer_id}/counter", DRIVER,   &counter_schema,     offer_accept, "accept" },
    { "POST", "/v1/bids/{offer_id}/accept",    ROLE_RIDER, &offer_schema,     trip_step, "take" },
    { "POST", "/v1/trips/{trip_id}/arrive",    DRIVER | OPERATOR, &trip_action_schema,   trip_step_at_place, "arrive" },
    { "POST", "/v1/trips/{trip_id}/start",     DRIVER | OPERATOR, &trip_start_schema,    trip_step_at_place, "start" },
    { "POST", "/v1/trips/{trip_id}/complete",  DRIVER | OPERATOR, &trip_complete_schema, trip_complete, "complete" },
    { "POST", "/v1/trips/{trip_id}/no-show",   DRIVER | OPERATOR, &trip_action_schema,   trip_step_at_place, "no_show" },
    { "POST", "/v1/trips/{trip_id}/undeliverable", DRIVER | OPERATOR, &trip_action_schema, trip_step_at_place, "undeliverable" },
    { "POST", "/v1/trips/{trip_id}/cancel",    PARTIES,  &trip_action_schema, trip_step, "cancel" },
    { "POST", "/v1/trips/{trip_id}/assign",    OPERATOR, &trip_assign_schema, trip_assign, "assign" },
    { "POST", "/v1/trips/{trip_id}/unassign",  OPERATOR, &trip_unassign_schema, trip_step, "unassign" },
    { "POST", "/v1/trips/{trip_id}/claim",     DRIVER,   &trip_action_schema, trip_step, "reserve" },
    { "POST", "/v1/trips/{trip_id}/confirm",   MERCHANT | OPERATOR, &trip_confirm_schema, trip_confirm, "confirm" },
    { "POST", "/v1/trips/{trip_id}/refuse",    MERCHANT, &trip_action_schema, trip_step, "refuse" },

    { "GET", "/v1/trips",                  PARTIES, &trip_list_schema, sql_read, "trips.trip_list" },
    { "GET", "/v1/bookings",               DRIVER,  &booking_list_schema, sql_read, "trips.booking_list", .at_once = 8 },
    { "GET", "/v1/trips/current",          PARTIES, &no_input,         sql_read, "trips.trip_current", .admits_suspended = true },
    { "GET", "/v1/trips/{trip_id}",        PARTIES, &trip_schema,      sql_read, "trips.trip_get", .admits_suspended = true },
    { "GET", "/v1/trips/{trip_id}/events", PARTIES, &trip_schema,      sql_read, "trips.trip_events" },
    { "GET", "/v1/trips/{trip_id}/stream", PARTIES, &trip_schema,      trip_stream },
    { "GET", "/v1/trips/{trip_id}/bids",    ROLE_RIDER | OPERATOR, &trip_schema, sql_read, "trips.bid_list" },
    { "GET", "/v1/trips/{trip_id}/receipt", ROLE_RIDER | DRIVER | OPERATOR, &trip_schema, sql_read, "trips.trip_receipt",
      .admits_suspended = true },
    { "GET", "/v1/trips/{trip_id}/trail",   ROLE_RIDER | DRIVER | OPERATOR, &trip_schema, trail_get, .at_once = 8 },

    { "POST", "/v1/trips/{trip_id}/rating",  ROLE_RIDER | DRIVER, &rating_schema, sql_write, "trips.rating_put" },
    { "GET",  "/v1/trips/{trip_id}/ratings", ROLE_RIDER | DRIVER | OPERATOR, &trip_schema, sql_read, "trips.rating_list" },
    { "GET",  "/v1/ratings/{person_id}",     ROLE_RIDER | DRIVER | OPERATOR, &person_schema, sql_read, "trips.reputation_get" },
    { "POST", "/v1/trips/{trip_id}/sos",     ROLE_RIDER | DRIVER, &trip_schema, sos_post, .urgent = true, .is_sos = true },
    { "POST", "/v1/sos",                     ROLE_RIDER | DRIVER, &no_input,    sos_post, .urgent = true, .is_sos = true },
    { "GET",  "/v1/alarms",                  OPERATOR, &alarm_list_schema,  sql_read,  "trips.alarm_list", .urgent = true },
    { "POST", "/v1/alarms/{alarm_id}/close", OPERATOR, &alarm_close_schema, sql_write, "trips.alarm_close" },

    { "GET", "/v1/statements/{driver_id}",     DRIVER | OPERATOR, &statement_schema,     statement_get, "trips.statement_get", .at_once = 4 },
    { "GET", "/v1/statements/{driver_id}/csv", DRIVER | OPERATOR, &statement_csv_schema, statement_get, "trips.statement_csv", .at_once = 2 },
    { "GET", "/v1/exports/trips",              OPERATOR,          &trips_csv_schema,     statement_get, "trips.statement_csv", .at_once = 2 },

    { "PUT", "/v1/drivers/me",          DRIVER,   &driver_put_schema, driver_put },
    { "GET", "/v1/drivers/me",          DRIVER,   &no_input,          sql_read, "trips.driver_get" },
    { "GET", "/v1/drivers/me/stream",   DRIVER,   &no_input,          person_stream, "trips.driver_get" },
    { "PUT", "/v1/drivers/me/home",     DRIVER,   &point_schema,      sql_write, "trips.home_put" },
    { "DELETE", "/v1/drivers/me/home",  DRIVER,   &no_input,          sql_write, "trips.home_delete" },
    { "GET", "/v1/drivers",             OPERATOR, &page_schema,       sql_read, "trips.driver_list" },
    { "GET", "/v1/drivers/{driver_id}", OPERATOR, &driver_schema,     sql_read, "trips.driver_get" },

    { "GET", "/v1/merchants/me/stream", MERCHANT, &no_input, person_stream, "trips.merchant_orders" },

    { "GET",    "/v1/suspensions",             OPERATOR, &page_schema,           sql_read, "trips.suspension_list" },
    { "PUT",    "/v1/suspensions/{person_id}", OPERATOR, &suspension_put_schema, suspension_put },
    { "DELETE", "/v1/suspensions/{person_id}", OPERATOR, &suspension_schema,     sql_write, "trips.suspension_delete" },

    { "GET", "/v1/activity", OPERATOR, &activity_schema, sql_read, "trips.city_activity", .quiet = true, .at_once = 8 },
    { "GET", "/v1/quoted-times", OPERATOR, &activity_schema, quoted_times_get, .at_once = 2 },
    { "GET", "/v1/audit",    OPERATOR, &audit_schema,    sql_read, "trips.audit_list" },

    { "POST",   "/v1/webhooks",                OPERATOR, &webhook_schema,    sql_write, "trips.webhook_create" },
    { "GET",    "/v1/webhooks",                OPERATOR, &no_input,          sql_read,  "trips.sink_list" },
    { "DELETE", "/v1/webhooks/{id}",           OPERATOR, &webhook_id_schema, sql_write, "trips.sink_delete" },
    { "GET",    "/v1/webhooks/{id}/failures",  OPERATOR, &failures_schema,   sql_read,  "trips.sink_failure_list" },
    { "POST",   "/v1/webhooks/{id}/redeliver", OPERATOR, &redelivery_schema, sql_write, "trips.sink_redeliver" },

    { "POST", "/internal/trips",   ROLE_SERVICE, &booking_schema,   booking_post },
    { "POST", "/internal/replays", ROLE_SERVICE, &replay_schema,    sql_forward, "trips.booking_replay" },
    { "POST", "/internal/rounds",  ROLE_SERVICE, &round_schema,     sql_forward, "trips.round_read",
      .quiet = true, .urgent = true, .body_max = INTERNAL_BODY_MAX },
    { "GET",  "/internal/rounds/stream", ROLE_SERVICE, &no_input,   round_stream,
      .quiet = true, .urgent = true },
    { "POST", "/internal/offers",  ROLE_SERVICE, &proposals_schema, sql_forward, "trips.offers_create",
      .quiet = true, .urgent = true, .body_max = INTERNAL_BODY_MAX },
    { "POST", "/internal/plans",   ROLE_SERVICE, &itineraries_schema,     sql_forward, "trips.itineraries_read",
      .quiet = true, .urgent = true, .body_max = INTERNAL_BODY_MAX },
    { "POST", "/internal/demand",  ROLE_SERVICE, &demand_schema,    sql_forward, "trips.demand_read",
      .quiet = true, .urgent = true },
    { "POST", "/internal/market-news", ROLE_SERVICE, &market_updates_schema, sql_forward, "trips.market_updates_store",
      .quiet = true, .body_max = INTERNAL_BODY_MAX },
    { "POST", "/internal/voucher-recalls", ROLE_SERVICE, &market_updates_schema, sql_forward, "trips.vouchers_recall",
      .body_max = INTERNAL_BODY_MAX },
    { "POST", "/internal/dues",    ROLE_SERVICE, &amount_due_schema,       sql_forward, "trips.amount_due_get" },
    { "POST", "/internal/exports",  ROLE_SERVICE, &export_schema,   export_post },
    { "POST", "/internal/erasures", ROLE_SERVICE, &erasure_schema,  erasure_post },
    { "GET",  "/internal/census",  ROLE_SERVICE, &no_input,         sql_gauges_get,
      .quiet = true, .urgent = true, .at_once = 4 },
    { 0 },
};
// clang-format on

static void trip_start(void)
{
    geo_svc = peer_new("geo-svc", "geo-url", geo_url, 2500);
    map_svc = peer_new("map-svc", "map-url", map_url, 1500);
    notices_listen();
    outcomes_start();
    deliveries_start();
    alarms_start();
    sql_gauges_start(&trip_gauges);
    quoted_times_start();
    outbox_relay_start(&driver_states_relay, geo_svc);
    job_start(&epoch_job);
    job_start(&deadlines_job);
    job_start(&pending_fares_job);
    job_start(&silence_job);
    job_start(&positions_job);
    job_start(&lessons_job);
}

int main(int argc, char **argv)
{
    static const struct daemon trip = {
        .name = "trip-svc",
        .summary = "Keeps trips, offers and drivers, applies the rules, and streams what happens.",
        .settings = trip_settings,
        .more_settings = kafka_settings,
        .routes = trip_routes,
        .is_ready = postgres_is_up,
        .unready = "PostgreSQL is down.",
        .is_overloaded = postgres_is_overloaded,
        .start = trip_start,
    };
    return daemon_main(&trip, argc, argv);
}
