/* How a baseline reaches the private stack's Redis. */
#pragma once

#include "base/settings.h"

static int64_t redis_port;
static const char *redis_password;

static const struct setting baseline_redis_settings[] = {
    SETTING("redis-port", redis_port, "Redis's port on loopback.", .min = 1, .max = 65535),
    SETTING("redis-password", redis_password, "Its password."),
    { 0 },
};
