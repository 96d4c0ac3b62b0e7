/* Publishes every location fix to a Kafka topic, if one is set. A fix that Kafka cannot take at
 * once is dropped and counted. */
#pragma once

#include "core/reports/report.h"

void kafka_publisher_start(void);
void kafka_publisher_add(const char *driver, const struct report *report);

/* Sends what is waiting, or counts it as lost, while the daemon stops. Returns whether that is
 * finished. */
bool kafka_publisher_drain(void);
