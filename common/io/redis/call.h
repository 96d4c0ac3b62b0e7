/* Builds a call to Redis, and reads its replies. A call is one or more commands or scripts, which
 * are sent together and answered together. */
#pragma once

#include "io/request.h"

/* A reply to one command. It is freed when the step that was given it returns. */
struct redisReply;
typedef const struct redisReply *redis_value;
typedef struct next (*redis_step)(struct request *request, const redis_value *values);

/* The request's arena owns the call. */
struct redis_call *redis_call_new(struct request *request);

/* A partial call succeeds even if some of a cluster's shards are down. The values of the commands
 * for those shards are NULL. */
struct redis_call *redis_partial_call_new(struct request *request);

/* Each of these starts the call's next command, and the arguments added after it belong to it. A
 * script is named by its file under redis/, and its first `key_count` arguments are keys. In a
 * cluster, the first argument decides which shard gets the command. */
void redis_command(struct redis_call *call, const char *name);
void redis_script(struct redis_call *call, const char *name, int key_count);

/* Each of these adds one argument. */
void redis_bytes(struct redis_call *call, const void *bytes, size_t length);
void redis_text(struct redis_call *call, const char *text);
void redis_integer(struct redis_call *call, int64_t number);

/* Adds an argument of this length, and returns where the caller must now write its bytes. */
char *redis_room(struct redis_call *call, size_t length);

/* A value that is NULL, or of another type, reads as NULL or 0. A text always ends with NUL, but
 * may be binary, so value_length() gives its length. */
const char *value_text(redis_value value);
size_t value_length(redis_value value);
int64_t value_integer(redis_value value);
size_t value_count(redis_value value);
redis_value value_item(redis_value value, size_t index);

/* ---- The rest is for redis.c, which sends calls. Daemons do not use it. */

struct redis_script {
    const char *text;
    char *sha1;
};

struct redis_command {
    struct redis_call *call;
    const struct redis_script *script; /* NULL for a plain command */
    size_t start, end;                 /* where its arguments lie in the call's text */
    size_t count;                      /* how many arguments it has */
    size_t key_start, key_length;      /* where its first key lies in the call's text */
    bool goes_anywhere;                /* it has no key, so any node can run it */
    struct redis_node *asked;          /* where an ASK redirect has sent it, for one try */
    int64_t sent_us;                   /* when it went to the node that has it now */
};

struct redis_call {
    struct request *request;
    GString *text;    /* every command's arguments, in Redis's protocol */
    GArray *commands; /* of struct redis_command */
    bool is_partial;

    struct redisReply **replies;
    size_t unanswered;
    const char *lost_cause; /* why the first command that got no reply got none */
    bool may_have_run;      /* a connection broke after a command had been sent on it */
    bool met_full_node;     /* a node refused a command because it was out of memory */
    redis_step then;
    int64_t sent_us;
};

void redis_scripts_load(void);

/* Appends a command in Redis's protocol. A script goes as EVALSHA and its digest, or `with_source`
 * as EVAL and its text. */
void command_write(const struct redis_command *command, bool with_source, GString *text);
