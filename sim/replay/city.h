/* The city that a replay runs in. */
#pragma once

/* Finds the city that serves the trips, or adds one, and reads its rules into `run`. */
void city_set_up(void);

/* Deletes the city, if the replay added it. */
void city_tear_down(void);
