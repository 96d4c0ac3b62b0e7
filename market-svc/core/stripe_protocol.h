/* The messages of Stripe Checkout: the form that creates a session, and the signed events that
 * tell how it ended. */
#pragma once

#include "core/notice.h"

#define STRIPE_VERSION "2025-09-30.clover"

/* The form that creates a session for a charge, for g_free(). */
char *stripe_session_form(const struct charge *charge, const char *return_url, int64_t now_ms);

/* Whether an error that came with a 400 is about the charge itself, so that no retry can help. */
bool stripe_refuses_charge(const json_t *answer);

/* Reads a session that was fetched from Stripe. The notice may borrow its texts. */
struct notice stripe_read_session(const json_t *session, struct arena *arena);

/* The query, for g_free(), that lists the events about refunds and disputes from `since_ms` on.
 * They come newest first, beginning after the event named by `after`, unless that is NULL. */
char *stripe_refunds_query(int64_t since_ms, const char *after);

/* Reads an event that is known to come from Stripe. The notice may borrow its texts. */
struct notice stripe_read_event(const json_t *event, struct arena *arena);

/* Verifies and reads a webhook's body. `header` is the Stripe-Signature header, or NULL. */
struct notice stripe_read_webhook(const char *secret, const char *header, const GString *body,
                                  int64_t now_ms, struct arena *arena);
