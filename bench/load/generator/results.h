/* What a run of the load generator measured. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

void results_start(void);

/* A status of 0 stands for a request that got no reply. */
void results_add(int status, int64_t latency_us);
json_t *results_finish(int64_t sent);

/* These write each reply to the file that --replies names, for a benchmark that needs the ids in
 * them or must check them. Without that option they do nothing. */
void replies_open(void);
void replies_add(int64_t number, int status, const GString *body);
void replies_close(void);
