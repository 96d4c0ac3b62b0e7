/* What the parts of a replay share: its settings, and the state of the run. */
#pragma once

#include "api/domain/city.h"
#include "fleet/client.h"
#include "fleet/fleet.h"
#include "input/trip_file.h"

enum { PRODUCT_MIX = PRODUCT_DELIVERY + 1 };

extern struct replay_settings {
    const char *url, *secret, *database_url;
    const char *boundary, *mode, *product, *policy, *json;
    double speed;
    int64_t fleet, limit, minutes, merchants, seed;
    bool ideal, dry_run;
} settings;

extern struct run {
    struct trip_file *file;
    char *name; /* the prefix of everybody's id in this run; no other run has it */
    struct person operator;
    char *city;
    bool owns_city;
    struct city_settings rules; /* with its strings set to NULL */
    int product;                /* or PRODUCT_MIX */
    struct fleet *fleet;
    size_t cars, begun, ended;
    int64_t report_ms, began_at_ms, took_ms;
    int64_t closes_at_wall_ms; /* when drives are cut short */
    bool interrupted;
} run;

/* Converts seconds of the recorded day to real milliseconds. */
static inline int64_t replay_ms(double recorded_s)
{
    return llround(recorded_s * 1000 / settings.speed);
}
