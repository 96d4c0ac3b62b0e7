/* The gauges of what is under way or waiting in the database. */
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
    { 0 },
};

const struct census trip_census = { "trips.census", gauges };
