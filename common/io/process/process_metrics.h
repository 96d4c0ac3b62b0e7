/* Metrics of the process itself: its version, its loop's lag, and what it uses of the machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void process_metrics_start(void);

/* Brings the metrics up to date before a scrape. */
void process_metrics_refresh(bool ready);

int64_t process_metrics_uptime_s(void);
