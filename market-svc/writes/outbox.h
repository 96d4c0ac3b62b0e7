/* The connection to trip-svc, and the outbox that tells it of vouchers and of settled trips. */
#pragma once

#include "io/outbound/outbox_relay.h"

extern struct peer *trip_svc;
extern struct outbox_relay trip_outbox;

/* Connects to trip-svc, and starts delivering the outbox to it. */
void trip_outbox_start(const char *trip_url);
