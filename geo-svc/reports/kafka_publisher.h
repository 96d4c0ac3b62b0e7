/* Every location fix, for Kafka. What it cannot take at once is counted and dropped. */
#pragma once

#include "core/reports/report.h"

void kafka_publisher_start(void);
void kafka_publisher_add(const char *driver, const struct report *report);

/* While the daemon stops: sends what waits, or counts it as lost. Returns whether that is done. */
bool kafka_publisher_drain(void);
