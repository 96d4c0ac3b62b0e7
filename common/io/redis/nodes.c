/* Keeps the map from hash slots to nodes. It believes whichever node was asked for the map, and
 * redirects correct any mistakes. */
#include "io/redis/nodes.h"

#include "base/formats/hash_slot.h"
#include "io/redis/call.h"

static struct {
    struct redis_link model;
    GPtrArray *all;
    struct redis_node *owners[SLOT_COUNT];
    size_t unowned;
    unsigned default_index;
    bool are_cluster;
} nodes;

/* Finds or adds a node. An empty host stands for that of `source`, the node that gave the
 * address. */
static struct redis_node *node_at(const char *host, int port, const struct redis_node *source)
{
    host = g_intern_string(host && *host ? host : source->link.host);
    for (unsigned i = 0; i < nodes.all->len; i++) {
        struct redis_node *node = nodes.all->pdata[i];
        if (node->link.host == host && node->link.port == port)
            return node;
    }
    if (nodes.all->len == NODES_MAX)
        return NULL;
    struct redis_node *node = g_new0(struct redis_node, 1);
    node->link = nodes.model;
    node->link.host = host;
    node->link.port = port;
    g_ptr_array_add(nodes.all, node);
    return node;
}

static void slot_give(size_t slot, struct redis_node *node)
{
    struct redis_node **owner = &nodes.owners[slot];
    if (*owner == node)
        return;
    *(*owner ? &(*owner)->slots : &nodes.unowned) -= 1;
    *(node ? &node->slots : &nodes.unowned) += 1;
    *owner = node;
}

void nodes_start(const struct redis_link *model)
{
    nodes.model = *model;
    nodes.all = g_ptr_array_new();
    nodes.unowned = SLOT_COUNT;
    const char *host = NULL;
    int port = 0;
    for (size_t i = 0; redis_seed(i, &host, &port); i++) {
        struct redis_node *node = node_at(host, port, NULL);
        node->is_seed = true;
        redis_link_want(&node->link, true);
    }
    nodes.are_cluster = nodes.all->len > 1;
    for (size_t slot = 0; slot < SLOT_COUNT && !nodes.are_cluster; slot++)
        slot_give(slot, nodes.all->pdata[0]);
}

const GPtrArray *nodes_all(void)
{
    return nodes.all;
}

bool nodes_are_cluster(void)
{
    return nodes.are_cluster;
}

struct redis_node *node_for_key(const char *key, size_t length)
{
    return nodes.owners[nodes.are_cluster ? key_slot(key, length) : 0];
}

struct redis_node *node_default(void)
{
    struct redis_node *node = nodes.all->pdata[nodes.default_index];
    for (unsigned tried = 1; !node->link.up && tried < nodes.all->len; tried++) {
        nodes.default_index = (nodes.default_index + 1) % nodes.all->len;
        node = nodes.all->pdata[nodes.default_index];
    }
    return node;
}

void node_distrust(const struct redis_node *node)
{
    if (node == nodes.all->pdata[nodes.default_index])
        nodes.default_index = (nodes.default_index + 1) % nodes.all->len;
}

/* A map may be stale, so it cannot move a slot from a connected node to one that is not. If the map
 * was right after all, the connected node will redirect us. */
static void slot_offer(size_t slot, struct redis_node *node)
{
    const struct redis_node *owner = nodes.owners[slot];
    if (!owner || !owner->link.up || (node && node->link.up))
        slot_give(slot, node);
}

/* A range is its first and last slots, its primary, and then its replicas, each as {host, port}.
 * Replicas are connected to as well, so that a failover finds a link ready. */
static void range_take(const struct redis_node *source, redis_value range, GHashTable *named)
{
    struct redis_node *node = NULL;
    for (size_t i = value_count(range); i-- > 2;) {
        redis_value address = value_item(range, i);
        node = node_at(value_text(value_item(address, 0)),
                       (int)value_integer(value_item(address, 1)), source);
        g_hash_table_add(named, node);
    }
    size_t last = MIN(SLOT_COUNT - 1, (size_t)value_integer(value_item(range, 1)));
    for (size_t slot = value_integer(value_item(range, 0)); slot <= last; slot++)
        slot_offer(slot, node);
}

/* A server that is not in a cluster answers with an error, which is ignored. A slot that the map
 * leaves out keeps its owner. */
void nodes_map(const struct redis_node *source, const redisReply *map)
{
    if (value_count(map) == 0)
        return;
    nodes.are_cluster = true;
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < value_count(map); i++)
        range_take(source, value_item(map, i), named);
    for (unsigned i = 0; i < nodes.all->len; i++) {
        struct redis_node *node = nodes.all->pdata[i];
        redis_link_want(&node->link,
                        node->is_seed || node->slots || g_hash_table_contains(named, node));
    }
}

/* A redirect reads "MOVED 3999 127.0.0.1:6381". MOVED changes the slot's owner, while ASK applies
 * to one command only. */
struct redis_node *nodes_redirect(const struct redis_node *from, const char *error)
{
    g_auto(GStrv) words = g_strsplit(error, " ", 3);
    char *colon = g_strv_length(words) == 3 ? strrchr(words[2], ':') : NULL;
    if (!colon || (strcmp(words[0], "MOVED") != 0 && strcmp(words[0], "ASK") != 0))
        return NULL;
    *colon = '\0';
    struct redis_node *node = node_at(words[2], (int)g_ascii_strtoll(colon + 1, NULL, 10), from);
    nodes.are_cluster = true;
    if (node)
        redis_link_want(&node->link, true);
    if (strcmp(words[0], "MOVED") == 0)
        slot_give(g_ascii_strtoull(words[1], NULL, 10) % SLOT_COUNT, node);
    return node;
}

size_t nodes_slots_owned(void)
{
    return SLOT_COUNT - nodes.unowned;
}

size_t nodes_slots_served(void)
{
    size_t served = 0;
    for (unsigned i = 0; i < nodes.all->len; i++) {
        const struct redis_node *node = nodes.all->pdata[i];
        served += node->link.up ? node->slots : 0;
    }
    return served;
}
