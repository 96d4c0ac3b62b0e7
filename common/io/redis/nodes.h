/* The Redis servers that this process knows, and which of them owns each hash slot. A server that
 * is not part of a cluster owns them all. Only common/io includes this. */
#pragma once

#include <glib.h>

#include "io/redis/link.h"

struct redis_node {
    struct redis_link link;
    bool is_seed; /* the settings name it, so it is never given up */
    size_t slots; /* how many it owns */
    GQueue sent;  /* the commands that await its replies, oldest first */
};

/* Connects to the addresses in the settings. Each node's link takes its callbacks from `model`. */
void nodes_start(const struct redis_link *model);

/* An array of struct redis_node. A node is never freed, so pointers to it stay valid. */
const GPtrArray *nodes_all(void);

bool nodes_are_cluster(void);

/* How many slots have a known owner, and how many have one that is connected. */
size_t nodes_slots_owned(void);
size_t nodes_slots_served(void);

/* Returns NULL if no node is known to own the key's slot. */
struct redis_node *node_for_key(const char *key, size_t length);

/* The default node is asked for the cluster's slot map, and carries the commands that have no key.
 * It is connected, if any node is. */
struct redis_node *node_default(void);

/* Says that the node's slot map may be out of date, so that another becomes the default node. */
void node_distrust(const struct redis_node *node);

/* Takes in a node's reply to CLUSTER SLOTS. */
void nodes_map(const struct redis_node *source, const redisReply *map);

/* Takes in a MOVED or ASK error, and returns the node that it names. Returns NULL for any other. */
struct redis_node *nodes_redirect(const struct redis_node *from, const char *error);
