/* The options of the load generator. main.c fills them in, and says what each one means. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

extern struct load_settings {
    const char *url, *secret, *workload, *file, *replies, *watch;
    int64_t connections, volley, rate, count, drivers, first;
    double seconds;
    bool repeat, keyed;
} settings;
