/* What operators watch, all of which SQL counts or lists: the gauges, a city's activity, and the
 * audit trail. */
#include "api/domain/city.h"
#include "api/paging.h"
#include "routes.h"

static struct gauge gauges[] = {
    { "trips_waiting",
      { "flagfall_trips_waiting", METRIC_GAUGE, "Trips that are looking for a driver." REPEATED } },
    { "longest_wait_s",
      { "flagfall_longest_wait_seconds", METRIC_GAUGE, "The age of the oldest search." REPEATED } },
    { "drivers_on_trips",
      { "flagfall_drivers_on_trips", METRIC_GAUGE, "Drivers who have a trip." REPEATED } },
    { "offers_pending",
      { "flagfall_offers_pending", METRIC_GAUGE, "Offers that await an answer." REPEATED } },
    { "alarms_open",
      { "flagfall_alarms_open", METRIC_GAUGE,
        "SOS alarms that no operator has closed." REPEATED } },
    { "outbox_backlog",
      { "flagfall_outbox_backlog", METRIC_GAUGE,
        "Changes that geo-svc has yet to hear, counted up to 100,000." REPEATED } },
    { "outbox_lag_s",
      { "flagfall_outbox_lag_seconds", METRIC_GAUGE,
        "The age of the oldest change that geo-svc has yet to hear." REPEATED } },
    { "event_lag_s",
      { "flagfall_event_lag_seconds", METRIC_GAUGE,
        "The age of the oldest event that a webhook or Kafka has yet to take." REPEATED } },
    { "events_lost",
      { "flagfall_events_lost", METRIC_GAUGE,
        "Events that a webhook or Kafka was never given, since the install." REPEATED } },
    { "events_lost_at",
      { "flagfall_events_last_lost_timestamp_seconds", METRIC_GAUGE,
        "When an event was last lost, in Unix time; 0 if none ever was." REPEATED } },
    { "fixes_lost",
      { "flagfall_location_feed_lost", METRIC_GAUGE,
        "Fixes that Kafka's location topic did not get, since the install." REPEATED } },
    { "fixes_lost_at",
      { "flagfall_location_feed_last_lost_timestamp_seconds", METRIC_GAUGE,
        "When that topic last missed a fix, in Unix time; 0 if it never did." REPEATED } },
    { 0 },
};

const struct sql_gauges trip_gauges = { "trips.census", gauges };

static const struct field activity_fields[] = { FIELD(struct activity_input, city,
                                                      .max = CITY_ID_MAX) };
const struct schema activity_schema = SCHEMA(struct activity_input, activity_fields);

struct audit_input {
    int64_t limit;
    const char *after, *operator_id;
};

static const struct field audit_fields[] = {
    PAGE_FIELDS(struct audit_input, .check = number_cursor_check),
    FIELD(struct audit_input, operator_id, .optional = true, .max = PERSON_ID_MAX),
};
const struct schema audit_schema = SCHEMA(struct audit_input, audit_fields);
