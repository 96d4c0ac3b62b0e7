/* A subscription, on a connection of its own. */
#include "io/redis.h"
#include "io/redis_link.h"

static struct {
    struct redis_link link;
    const char *channel;
    void (*on_message)(const char *message);
} subscription;

static void subscription_on_up(void)
{
    char *command = NULL;
    int length = redisFormatCommand(&command, "SUBSCRIBE %s", subscription.channel);
    redis_link_append(&subscription.link, command, length);
    redisFreeCommand(command);
    redis_link_flush(&subscription.link);
}

/* The third item is the message, or a count when the subscription has just begun. */
static void subscription_on_reply(redisReply *reply)
{
    if (value_count(reply) == 3)
        subscription.on_message(value_text(value_item(reply, 2)));
    freeReplyObject(reply);
}

/* The connection for calls tells of the same outage. */
static void subscription_on_down(const char *cause)
{
}

void redis_subscribe(const char *channel, void (*on_message)(const char *message))
{
    subscription.link =
        (struct redis_link){ subscription_on_up, subscription_on_reply, subscription_on_down };
    subscription.channel = channel;
    subscription.on_message = on_message;
    redis_link_start(&subscription.link);
}
