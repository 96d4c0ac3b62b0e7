/* The options of load-phones. main.c fills them in, and says what each one means. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

extern struct phones_settings {
    const char *url, *secret;
    int64_t first, phones, sync_every, trip_every, tick_us;
    bool post;
} settings;
