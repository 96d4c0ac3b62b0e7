/* All of this process's phones, and the schedule on which they report. */
#pragma once

#include <jansson.h>

/* The phones connect over the calls of fleet_turn() that follow. */
void fleet_open(void);

/* From now on the phones take turns to report, so many times a second in all. 0 stops them. */
void fleet_set_rate(double rate);

/* Sends the reports that are due, reads what has come, and sleeps for a millisecond at most. */
void fleet_turn(void);

/* Lets the phones that have no connection try again. It looks at every phone, so call it seldom. */
void fleet_check(void);

/* Returns {driver: {lat, lon}}, as last sent by up to so many of the phones that are on no trip. */
json_t *fleet_places(int64_t most);
