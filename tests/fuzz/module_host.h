/* Just enough of Redis to load the module and run its commands outside a server, where ASan can see
 * every allocation. There is a primary and a replica, each with the same few keys. */
#pragma once

#include "area.h"

/* Keys are named "a", "b" and so on. Any other name is that of a key which holds a string. */
enum { HOST_KEYS = 3 };

struct host {
    struct area *areas[HOST_KEYS];
};

/* What the primary's commands replicate is run on the replica at once. */
extern struct host primary, replica;

/* Loads the module, unless that has been done. */
void host_start(void);
void host_clear(struct host *host);

/* Runs a command, whose words are GBytes, and checks that it gives exactly one reply. The first
 * word is its name, less "flagfall.". Returns false if the module refused it. */
bool host_run(struct host *host, const GPtrArray *words);

/* Gives the chunks, which are GBytes, to the module's loader. Returns NULL if it refuses them. */
struct area *host_load(const GPtrArray *chunks, int encoding);

/* Returns the chunks that the module saves for an area. */
GPtrArray *host_save(struct area *area);

/* Runs on `target` the commands that the module writes for one key of a new append-only file. */
void host_rewrite(const struct host *source, int key, struct host *target);
