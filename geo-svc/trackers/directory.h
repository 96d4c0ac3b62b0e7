/* The register of phone trackers. A tracker sends no token: its secret address says whose it is. */
#pragma once

#include "io/http/router.h"
#include "io/process/job.h"

extern const struct schema tracker_schema, tracker_id_schema, trackers_schema;
struct next tracker_post(struct request *request, const void *input);
struct next tracker_delete(struct request *request, const void *input);

/* Keeps this copy's list of trackers up to date. */
extern struct job trackers_job;

/* Returns the digest of the secret in the target of a tracker's request. */
const char *tracker_path_digest(const char *target, struct arena *arena);

/* Returns the driver whose tracker has that digest, or NULL if this copy's list has none. */
const char *tracker_driver(const char *digest);
