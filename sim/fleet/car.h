/* One car of a fleet: what fleet.c, which moves it, shares with driver.c, which does its work. */
#pragma once

#include "fleet/client.h"
#include "fleet/fleet.h"
#include "io/loop.h"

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

    json_t *trip; /* as last seen, or NULL */
    char *last_offer;
    bool calling; /* about an offer or the trip, which it does one at a time */
    enum call next_step;
    struct event *step_timer;
};

/* Sets off from wherever the car is. Returns how long the drive will take. */
int64_t car_drive(struct car *car, struct point to, struct span span);
void car_stop(struct car *car);

/* Acts on the offers and trips in the reply to a location report. */
void driver_read_work(struct car *car, const json_t *work);
void driver_on_step_due(evutil_socket_t unused, short events, void *context);
