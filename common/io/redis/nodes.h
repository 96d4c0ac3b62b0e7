/* The Redis servers that this process knows, and which of them has each slot. A server that is no
 * cluster has them all. For io/ only. */
#pragma once

#include <glib.h>

#include "io/redis/link.h"

struct redis_node {
    struct redis_link link;
    bool is_seed;
    size_t slots;
    GQueue sent; /* commands, oldest first */
};

/* Connects to the addresses in the settings. Each node's link takes its callbacks from `model`. */
void nodes_start(const struct redis_link *model);

/* Of struct redis_node. None is ever freed. */
const GPtrArray *nodes_all(void);

bool nodes_are_cluster(void);

/* NULL for a slot that nobody serves. */
struct redis_node *node_for_key(const char *key, size_t length);

/* The one that is asked for the map, and that carries whatever has no key. It is up, if any is. */
struct redis_node *node_informant(void);

/* Its map may be out of date, so the next is asked for elsewhere. */
void node_distrust(const struct redis_node *node);

/* Takes a reply to CLUSTER SLOTS. */
void nodes_map(const struct redis_node *informant, const redisReply *map);

/* Takes a MOVED or an ASK, and returns where it points; NULL for any other error. */
struct redis_node *nodes_redirect(const struct redis_node *from, const char *error);
