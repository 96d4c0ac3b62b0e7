/* Stripe Checkout: the form that makes a session, and the signed events that tell how it ended. */
#pragma once

#include "core/notice.h"

/* For g_free(). */
char *stripe_session_form(const struct charge *charge, const char *return_url, int64_t now_ms);

/* `header` is the Stripe-Signature, or NULL. */
struct notice stripe_read(const char *secret, const char *header, const GString *body,
                          int64_t now_ms, struct arena *arena);
