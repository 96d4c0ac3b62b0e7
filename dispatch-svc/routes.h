/* What main.c shares with the rest of dispatch-svc: the other daemons, the settings, and the
 * handlers and jobs that it starts. */
#pragma once

#include "io/http/router.h"
#include "io/outbound/peer.h"
#include "io/process/job.h"

extern struct peer *geo_svc, *trip_svc;

extern struct dispatch_settings {
    const char *geo_url, *trip_url;
    int64_t quote_s, round_ms;
} settings;

struct next quote_post(struct request *request, const void *input);
struct next ride_request_post(struct request *request, const void *input);

extern struct job round_job, newcomers_job, outlook_job;

/* Asks for a matching round, because a trip wants an offer. */
void round_wake(void);
