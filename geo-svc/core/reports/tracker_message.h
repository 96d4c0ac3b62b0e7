/* Reads the messages of off-the-shelf phone trackers: Traccar Client's three formats, and
 * OwnTracks. */
#pragma once

#include "core/reports/fix_reader.h"

/* Whether the message holds a position, which is then in `fix`, in Flagfall's units. `query` is
 * what follows the "?", or empty. The body may be any bytes. */
bool tracker_message_read(const char *query, const char *body, size_t length,
                          struct given_fix *fix);

/* The press of an SOS button. Its point is kept even if the time is too wrong for a fix. */
struct tracker_alarm {
    bool has_point;
    struct point point;
    bool is_dated; /* whether the message has a time, sound or not */
    int64_t at_ms; /* 0 unless it is sound */
};

/* Whether the message is an SOS, however little else of it can be read. */
bool tracker_alarm_read(const char *query, const char *body, size_t length,
                        struct tracker_alarm *alarm);
