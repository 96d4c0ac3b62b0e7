/* One car of a fleet: what fleet.c, which moves it, shares with driver.c and duty.c. */
#pragma once

#include "fleet/client.h"
#include "fleet/fleet.h"
#include "io/process/loop.h"

struct fleet {
    struct fleet_plan plan;
    struct fleet_counts counts;
    struct car *cars;
    int64_t closes_at_ms;
};

struct car {
    struct fleet *fleet;
    struct person driver;

    GArray *path;
    int64_t left_at_ms, arrives_at_ms;

    struct event *report_timer;
    bool on_shift, on_road;
    int64_t silent_until_ms;

    bool advised;
    struct point goal; /* if advised */

    json_t *work; /* its stops and trips as last read, or NULL if it has none */
    char *last_offer;
    bool calling;        /* about an offer or a trip, which it does one at a time */
    bool stepped;        /* since the work was read, so the step is spent */
    bool refused;        /* that step */
    enum call next_step; /* at the first stop */
    struct event *step_timer;
};

/* Sets off from wherever the car is. Returns how long the drive will take. */
int64_t car_drive(struct car *car, struct point to, struct span span);
void car_stop(struct car *car);
/* Where it is now, as the body of a report. */
json_t *car_fix(const struct car *car);

/* Acts on the offers and stops in the reply to a location report. */
void driver_read_news(struct car *car, const json_t *news);
void driver_on_step_due(evutil_socket_t unused, short events, void *context);

bool driver_chance(const struct car *car, double chance);

/* The trip of the first stop in a driver's work, as {id, status, version}. NULL without one. */
const json_t *work_first_trip(const json_t *work);

/* Sets off for the first stop, and chooses the next step. Returns how soon that is due. */
int64_t duty_begin(struct car *car);
