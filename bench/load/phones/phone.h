/* One driver's phone: its connection, and the fixes that it has yet to send. */
#pragma once

#include <jansson.h>

#include "api/websocket.h"
#include "client/connection.h"

enum phone_state { PHONE_UNUSED, PHONE_CONNECTING, PHONE_CONNECTED, PHONE_BACKING_OFF };

/* Its fixes are numbered by the laps of crowd.h. */
struct phone {
    struct connection connection;
    struct websocket link;
    enum phone_state state;
    int failures;        /* attempts to connect, since the last that worked */
    int64_t deadline_us; /* of an attempt to connect, or of the pause before the next */
    int64_t driver;
    char *headers;
    int64_t unsent_lap, unproved_lap; /* the first that is not sent; not known to be handled */
    int64_t asked_lap, asked_us;      /* the report whose answer is awaited; 0 µs for none */
};

void phones_open(const struct server *server);

void phone_init(struct phone *phone, int64_t driver);
void phone_connect(struct phone *phone);

/* Gives up an attempt to connect that has taken too long, or makes the next one if it is due.
 * Returns whether it made one. */
bool phone_check(struct phone *phone, int64_t now_us);

/* Takes the fix of this lap, and sends it if it can. Its earlier fixes were `period_us` apart. */
void phone_report(struct phone *phone, int64_t lap, int64_t due_us, int64_t period_us);

bool phone_is_on_trip(const struct phone *phone);

/* Adds the last place that it sent to an object, under the driver's id. */
void phone_add_place(const struct phone *phone, json_t *places);
