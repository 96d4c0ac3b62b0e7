/* Threads for what would block the loop: long computations, and connecting to a store. */
#pragma once

#include "io/request.h"

/* Runs `work` on another thread, then `done` on the loop. */
void worker_run(void (*work)(void *context), void (*done)(void *context), void *context);

/* Runs `work` on another thread, which has the request to itself until it returns. `then` follows
 * on the loop. */
struct next await_work(struct request *request, void (*work)(struct request *), request_step then);

/* Waits for the work that is running, before the process exits. Its `done` is never called. */
void workers_stop(void);
