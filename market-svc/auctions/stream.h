/* An auction's live stream of server-sent events. */
#pragma once

#include "io/process/job.h"

struct next auction_stream(struct request *request, const void *input);

/* Polls for the changes to every auction that is being watched, and wakes its streams. */
extern struct job watchers_job;
