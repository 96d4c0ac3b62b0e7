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

/* `header` is the Stripe-Signature, or NULL. */
struct notice stripe_read(const char *secret, const char *header, const GString *body,
                          int64_t now_ms, struct arena *arena);
