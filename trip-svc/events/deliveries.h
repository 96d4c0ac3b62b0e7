/* Delivers events to webhooks and Kafka, at least once. */
#pragma once

extern const char *kafka_topic;

void deliveries_start(void);

/* Says that there may be new events, so that they go out before the next poll. */
void deliveries_wake(void);
