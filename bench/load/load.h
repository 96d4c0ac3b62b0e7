/* The load generator's parts: a workload words requests, the engine sends them, a tally counts. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

extern struct load_settings {
    const char *url, *secret, *workload, *file, *replies, *watch;
    int64_t connections, volley, rate, count, drivers, first;
    double seconds;
    bool repeat, keyed;
} settings;

struct workload {
    const char *name;
    void (*prepare)(void);
    void (*word)(int64_t number, GString *request);
};

const struct workload *workload_find(const char *name);

/* Connections are dealt to the copies in turn. One that its copy refuses goes to the next. */
void engine_run(const struct workload *workload, const GArray *servers);

/* These do nothing unless --replies names a file. */
void replies_open(void);
void replies_add(int64_t number, int status, const GString *body);
void replies_close(void);

void tally_start(void);

/* A status of 0 is a request that got no reply. */
void tally_add(int status, int64_t latency_us);
json_t *tally_finish(int64_t sent);
