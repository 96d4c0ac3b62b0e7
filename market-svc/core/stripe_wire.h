/* Stripe Checkout: the form that makes a session, and the signed events that tell how it ended. */
#pragma once

#include "core/notice.h"

#define STRIPE_VERSION "2025-09-30.clover"

/* For g_free(). */
char *stripe_session_form(const struct charge *charge, const char *return_url, int64_t now_ms);

/* Whether an error that came with a 400 is about the charge itself, so that no retry can help. */
bool stripe_refuses_charge(const json_t *answer);

/* Of a session that Stripe was asked for. The notice's texts may be the session's own. */
struct notice stripe_read_session(const json_t *session, struct arena *arena);

/* The query, for g_free(), that lists the events about refunds and disputes from `since_ms` on.
 * They come newest first, beginning after the one named, unless that is NULL. */
char *stripe_refunds_query(int64_t since_ms, const char *after);

/* Of an event that is known to be Stripe's. The notice's texts may be the event's own. */
struct notice stripe_read_event(const json_t *event, struct arena *arena);

/* `header` is the Stripe-Signature, or NULL. */
struct notice stripe_read(const char *secret, const char *header, const GString *body,
                          int64_t now_ms, struct arena *arena);
