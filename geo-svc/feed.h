/* Every location fix, for Kafka. What it cannot take at once is counted and dropped. */
#pragma once

#include "core/report.h"

void feed_start(void);
void feed_add(const char *driver, const struct report *report);

/* While the daemon stops: sends what waits, or counts it as lost. Returns whether that is done. */
bool feed_drain(void);
