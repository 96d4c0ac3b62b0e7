/* Metrics of the process itself: its version, its loop's lag, and what it uses of the machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void vitals_start(void);

/* Brings them up to date, for a scrape. */
void vitals_refresh(bool ready);

int64_t vitals_uptime_s(void);
