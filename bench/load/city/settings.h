/* The options of load-city. main.c fills them in, and says what each one means. */
#pragma once

#include <stdint.h>

extern struct city_settings {
    const char *geo_url, *dispatch_url, *trip_url, *secret;
    int64_t drivers, first, streams, searches, rides, connections;
    double warm_up_s, seconds, step_s;
} settings;

/* A rider books again only after this long, and a ride that takes longer is given up. */
enum { RIDE_MAX_S = 120 };
