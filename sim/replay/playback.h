/* Plays the recorded trips against the service, in compressed time. */
#pragma once

/* Decides how many cars there are, and how often they report. */
void playback_size_fleet(void);

/* Runs the event loop until every trip has ended, time is up, or a signal comes. */
void playback_run(void);
