/* Calls to Redis. A call is one or more commands or scripts, sent and answered together. */
#pragma once

#include "base/settings.h"
#include "io/request.h"

extern const struct setting redis_settings[];

/* Opaque, and gone when the step that got it returns. */
struct redisReply;
typedef const struct redisReply *redis_value;
typedef struct next (*redis_step)(struct request *request, const redis_value *values);

void redis_start(void);

/* Replaces each script's text by what `fill` makes of it. A daemon whose scripts need figures that
 * are defined in C calls this once, after redis_start() and before it runs any of them. */
void redis_scripts_fill(char *(*fill)(const char *text));

/* Whether any of it answers; whether all of it does; whether it is a cluster of which any does. */
bool redis_is_up(void);
bool redis_is_whole(void);
bool redis_has_shards(void);

/* For each shard, a text that puts a key there when it ends it. */
GPtrArray *redis_shard_tags(void);

/* A number for the connection that now carries this key, or the keys with this hash tag; 0 if it is
 * down. No number comes twice, so a change says that the server may have been replaced. */
uint64_t redis_connection_of(const char *key);

struct redis_call *redis_call_new(struct request *request);

/* This one goes on without a cluster's shards that are down: their commands' values are NULL. */
struct redis_call *redis_partial_call_new(struct request *request);

/* Each starts the call's next command, to which the arguments that follow belong. A script is named
 * by its file under redis/, and its first `key_count` arguments are keys. A command goes to
 * the shard of its first. */
void redis_command(struct redis_call *call, const char *name);
void redis_script(struct redis_call *call, const char *name, int key_count);

void redis_bytes(struct redis_call *call, const void *bytes, size_t length);
void redis_text(struct redis_call *call, const char *text);
void redis_integer(struct redis_call *call, int64_t number);

/* `then` gets a value for each command. If any of them fails, the call does. */
struct next await_redis(struct redis_call *call, redis_step then);

/* Ends a request of the daemon's own, once a call whose values nobody wants has been answered. */
struct next redis_done(struct request *request, const redis_value *values);

/* A value of another type, or none, reads as NULL or 0. Texts end with NUL, and may hold more of
 * them. */
const char *value_text(redis_value value);
size_t value_length(redis_value value);
int64_t value_integer(redis_value value);
size_t value_count(redis_value value);
redis_value value_item(redis_value value, size_t index);

/* Listens on one channel for good. `on_message` gets NULL each time the listening starts afresh,
 * since messages may have been missed. */
void redis_subscribe(const char *channel, void (*on_message)(const char *message));
