/* Remembers the clocks of the phones whose dates may be wrong. Each copy of geo-svc learns a clock
 * for itself from two reports, so nothing is stored. */
#pragma once

#include "core/reports/phone_clock.h"

/* A driver's app and their tracker may be on different phones. */
enum phone { PHONE_APP, PHONE_TRACKER, PHONE_KINDS };

struct phone_clock phone_clock_recall(const char *driver, enum phone phone);
void phone_clock_keep(const char *driver, enum phone phone, const struct phone_clock *clock);
