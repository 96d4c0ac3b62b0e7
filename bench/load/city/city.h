/* The parts of load-city: riders and drivers make calls, and the switchboard carries them. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

extern struct city_settings {
    const char *geo_url, *dispatch_url, *trip_url, *secret;
    int64_t drivers, first, streams, searches, rides, connections;
    double warm_up_s, seconds, step_s;
} settings;

/* A rider books again only after this long, and a ride that takes longer is given up. */
enum { RIDE_MAX_S = 120 };

enum call_kind {
    CALL_REPORT,
    CALL_SEARCH,
    CALL_QUOTE,
    CALL_BOOK,
    CALL_ACCEPT,
    CALL_ARRIVE,
    CALL_START,
    CALL_COMPLETE,
    CALL_RIDER_STREAM,
    CALL_DRIVER_STREAM,
    CALL_KINDS
};

struct call {
    enum call_kind kind;
    int64_t due_us;
    GString *request;
    void *context;
    void (*on_reply)(void *context, const char *body); /* which is NULL after a failure */
    void (*on_event)(void *context, const char *data); /* of a stream */
};

/* ---- switchboard.c */

void switchboard_open(void);

/* Takes the request. Calls that are not yet due must be placed in the order of their times. */
void switchboard_place(struct call call);

/* Sends what is due, and reads what has come. */
void switchboard_turn(void);

/* Those of a kind that have had no reply, or no first event. */
int64_t switchboard_unanswered(enum call_kind kind);

GString *get_word(const char *path, const char *headers);

/* With an Idempotency-Key. */
GString *post_word(const char *path, const char *headers, const json_t *body);

/* ---- ledger.c: every status counts, but only the latencies of what fell due in the window. */

void ledger_open(int64_t from_us, int64_t until_us);
void ledger_add_call(enum call_kind kind, int64_t due_us, int status);
void ledger_add_offer(bool has_stream, int64_t booked_us, int64_t offered_us);
json_t *ledger_calls_json(void);
json_t *ledger_offers_json(void);

/* ---- drivers.c */

void drivers_open(void);
void driver_report(int64_t number, int64_t due_us);
void driver_listen(int64_t number, int64_t due_us);
int64_t drivers_busy(void);
int64_t drivers_cut_off(void);

/* ---- riders.c */

void riders_open(void);
void rider_search(int64_t number, int64_t due_us);
void rider_ride(int64_t number, int64_t due_us);

/* A driver's app has seen an offer of this trip. */
void rider_note_offer(const char *trip_id, bool has_stream);
int64_t riders_under_way(void);
int64_t riders_delivered(void);
