/* One simulated car: its state, and how it moves. */
#pragma once

#include "fleet/config.h"
#include "fleet/phone.h"
#include "io/process/loop.h"

struct fleet {
    struct fleet_config config;
    struct fleet_counts counts;
    struct car *cars;
    int64_t closes_at_ms;
};

struct car {
    struct fleet *fleet;
    struct person driver;

    GArray *path;
    int64_t left_at_ms, arrives_at_ms;
    struct path_search *search; /* the one that the car stands waiting for, or NULL */

    struct event *report_timer;
    struct phone *phone; /* NULL until the driver has come online */
    bool on_road;        /* a location report has been accepted */
    int64_t silent_until_ms;

    json_t *pushed; /* the work that last came down the link, or NULL */
    bool has_news;  /* the driver has yet to act on it */

    bool advised;
    struct point goal; /* if advised */

    json_t *work; /* the driver's stops and trips as last read, or NULL if there are none */
    char *last_offer;
    bool calling;        /* a call about an offer or a trip is in flight; there is one at a time */
    bool stepped;        /* a step has been sent since the work was read */
    bool refused;        /* and the service refused it */
    enum call next_step; /* the step to take at the first stop */
    struct event *step_timer;
};

/* The callback owns the path. */
typedef void path_callback(struct car *car, GArray *path);

/* Stops the car, and finds a path from there, now or later. If the car is stopped again before
 * then, nobody is called back. */
void car_find_path(struct car *car, struct point to, path_callback *done);

/* Sets off along a path, and takes a time within the range. Returns that time. */
int64_t car_drive(struct car *car, GArray *path, struct duration_range range);

/* Sets off with no trip, to cruise or to follow advice. */
void car_roam(struct car *car, struct point to);

void car_stop(struct car *car);

/* Returns where the car is now, as the body of a location report. */
json_t *car_fix(const struct car *car);
