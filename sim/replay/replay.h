/* What the stages of a replay share: its settings, and the run that they hand along. */
#pragma once

#include "api/city.h"
#include "fleet/client.h"
#include "fleet/fleet.h"
#include "records/trip_file.h"

extern struct replay_settings {
    const char *url, *secret, *database_url;
    const char *trips, *boundary, *day, *date_order, *mode, *json;
    double speed;
    int64_t fleet, limit, seed;
    bool dry_run;
} settings;

extern struct run {
    struct trip_file *file;
    char *name; /* which begins the id of everybody in this run, and of nobody in another */
    struct person operator;
    char *city;
    bool owns_city;
    struct dispatch_rules rules;
    struct fleet *fleet;
    size_t cars, begun, ended;
    int64_t began_at_ms, took_ms;
    bool interrupted;
} run;

_Noreturn void replay_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Real milliseconds for so many seconds of the recorded day. */
static inline int64_t replay_ms(double recorded_s)
{
    return llround(recorded_s * 1000 / settings.speed);
}

/* stage.c: finds or adds the city, and learns its rules; removes one that it added. */
void stage_set(void);
void stage_strike(void);

/* play.c: runs the loop until every trip has ended, time is up, or a signal comes. */
void play_trips(void);

/* audit.c: the run's trips that are still under way, or NULL if the service will not say. */
json_t *audit_open_trips(void);
void audit_cancel(const json_t *trips);

/* audit.c: {result, output} of `flagfall check`; the result is passed, failed or skipped. */
json_t *audit_check(void);
