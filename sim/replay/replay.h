/* What the stages of a replay share: its settings, and the run that they hand along. */
#pragma once

#include "api/domain/city.h"
#include "fleet/client.h"
#include "fleet/fleet.h"
#include "records/trip_file.h"

enum { PRODUCT_MIX = PRODUCT_DELIVERY + 1 };

extern struct replay_settings {
    const char *url, *secret, *database_url;
    const char *trips, *boundary, *day, *date_order, *mode, *product, *policy, *json;
    double speed;
    int64_t fleet, limit, minutes, merchants, seed;
    bool ideal, dry_run;
} settings;

extern struct run {
    struct trip_file *file;
    char *name; /* which begins the id of everybody in this run, and of nobody in another */
    struct person operator;
    char *city;
    bool owns_city;
    struct city_settings rules; /* without its texts */
    int product;                /* or PRODUCT_MIX */
    struct fleet *fleet;
    size_t cars, begun, ended;
    int64_t report_ms, began_at_ms, took_ms;
    int64_t closes_at_wall_ms; /* when drives are cut short */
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

/* play.c: decides how many cars there are, and how often they report. */
void play_cast(void);

/* play.c: runs the loop until every trip has ended, time is up, or a signal comes. */
void play_trips(void);

/* audit.c: the run's trips that are still under way, or NULL if the service will not say. */
json_t *audit_open_trips(void);
void audit_cancel(const json_t *trips);

/* audit.c: {result, output} of `flagfall check`; the result is passed, failed or skipped. */
json_t *audit_check(void);
