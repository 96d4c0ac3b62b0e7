/* The market's limits that both market-svc and its SQL functions enforce. */
#pragma once

/* How many ticket types one sale may have. */
enum { TICKET_TYPES_MAX = 50 };

/* How long an attempt to pay stays open at most. A provider or an order's hold may shorten it. */
enum { PAYMENT_ATTEMPT_MAX_S = 3600 };
