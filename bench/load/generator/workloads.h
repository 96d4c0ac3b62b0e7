/* A workload is a numbered sequence of requests, such as the crowd's location reports. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct workload {
    const char *name;
    void (*prepare)(void); /* does the slow work, before the clock starts */
    void (*write)(int64_t number, GString *request);
};

/* Returns NULL for an unknown name. */
const struct workload *workload_find(const char *name);
