/* How a daemon uses Redis: build a call with call.h, and send it with await_redis(). The same code
 * works with one server and with a cluster. */
#pragma once

#include "io/redis/call.h"
#include "io/redis/module.h"
#include "io/redis/subscription.h"

void redis_start(void);

/* Whether any part of Redis answers. */
bool redis_is_up(void);

/* Returns what is wrong with the required module on one of the servers, and how to mend it. It is
 * NULL if nothing is. */
const char *redis_module_fault(void);

/* Whether every hash slot has a server that is connected. */
bool redis_is_whole(void);

/* Whether Redis is a cluster, and at least one of its shards is connected. */
bool redis_has_shards(void);

/* Returns one hash tag for each shard: a key that ends with the tag lives on that shard. A single
 * server has one empty tag. The caller frees the array. */
GPtrArray *redis_shard_tags(void);

/* Numbers the connection that now carries this key, or the keys with this hash tag. It is 0 while
 * that connection is down. No number is used twice, so a change means that the server may have been
 * replaced and its data lost. */
uint64_t redis_connection_of(const char *key);

/* Sends the call. `then` gets one value for each command. If any command fails, the call does. */
struct next await_redis(struct redis_call *call, redis_step then);

/* A step that ends one of the daemon's own requests, for a call whose values nobody needs. */
struct next redis_done(struct request *request, const redis_value *values);
