/* The HTTP calls that the simulated apps make. */
#pragma once

#include <glib.h>

#include "city/results.h"

struct call {
    enum call_kind kind;
    int64_t due_us; /* when it is to be sent, which is also when its latency starts */
    GString *request;
    void *context;
    void (*on_reply)(void *context, const char *body); /* the body is NULL after a failure */
    void (*on_event)(void *context, const char *data); /* set only for a stream */
};

void calls_open(void);

/* Takes over the call's request. Calls that are not yet due must be placed in order of time. */
void calls_place(struct call call);

/* Sends the calls that are due, and reads the replies that have come. */
void calls_poll(void);
