/* A Kafka producer. Nothing here waits for a broker. */
#pragma once

#include <stddef.h>

#include "base/settings.h"

extern const struct setting kafka_settings[];

enum kafka_care {
    KAFKA_DURABLE, /* idempotent, and acknowledged by every replica */
    KAFKA_FLEETING /* cheap; only failures are reported */
};

/* Reports what became of a message. `error` is NULL if the brokers took it. */
typedef void (*kafka_report)(void *context, const char *error);

/* Starts the process's one producer. Returns false, and does nothing, if no brokers are set. */
bool kafka_start(const char *topic, enum kafka_care care, kafka_report report);

/* Copies the key and the value. `context` goes to the report, which on a failure may be called
 * before this returns. */
void kafka_send(const char *key, const char *value, size_t length, void *context);

/* Whether every message has been taken, or reported as failed. */
bool kafka_is_idle(void);

/* Reports every message that still waits as failed. */
void kafka_give_up(void);
