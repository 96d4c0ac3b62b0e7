/* Keeps the subscription on a connection of its own. In a cluster every node hears every message,
 * so it follows the default node, whose health redis.c already watches. */
#include "io/redis/subscription.h"

#include "base/formats/hash_slot.h"
#include "io/process/loop.h"
#include "io/redis/call.h"
#include "io/redis/nodes.h"

enum { FOLLOW_MS = 250 };

static struct {
    struct redis_link link;
    const struct redis_node *node;
    /* The node's connection when it was chosen. A new one may lead to another server at the same
     * address. */
    uint64_t node_connection;
    const char *channel;
    void (*on_message)(const char *message);
} subscription;

static void subscription_on_up(struct redis_link *link)
{
    char *command = NULL;
    int length = redisFormatCommand(&command, "SUBSCRIBE %s", subscription.channel);
    g_string_append_len(link->unsent, command, length);
    redisFreeCommand(command);
    redis_link_flush(link);
}

/* The third item is the message, or a count when the subscription has just begun. */
static void subscription_on_reply(struct redis_link *link, redisReply *reply)
{
    if (value_count(reply) == 3)
        subscription.on_message(value_text(value_item(reply, 2)));
    freeReplyObject(reply);
}

/* There is nothing to do: the connections that carry calls report the same outage. */
static void subscription_on_down(struct redis_link *link, const char *cause)
{
}

/* While a shard is down, the nodes take turns as the default. The subscription does not follow them
 * then, because each move would wake every stream. */
static bool subscription_should_stay(void)
{
    const struct redis_node *node = subscription.node;
    return node && node->link.connection == subscription.node_connection &&
           (node == node_default() || (node->link.up && nodes_slots_served() < SLOT_COUNT));
}

static void subscription_follow(evutil_socket_t unused, short events, void *context)
{
    struct redis_link *link = &subscription.link;
    if (link->is_connecting || subscription_should_stay())
        return;
    subscription.node = node_default();
    subscription.node_connection = subscription.node->link.connection;
    link->host = subscription.node->link.host;
    link->port = subscription.node->link.port;
    if (link->up)
        redis_link_drop(link, "another node has become the default");
    redis_link_want(link, true);
}

void redis_subscribe(const char *channel, void (*on_message)(const char *message))
{
    subscription.link =
        (struct redis_link){ subscription_on_up, subscription_on_reply, subscription_on_down };
    subscription.channel = channel;
    subscription.on_message = on_message;
    subscription_follow(-1, 0, NULL);
    timer_repeat(FOLLOW_MS, subscription_follow, NULL);
}
