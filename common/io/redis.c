/* Pipelines calls over one connection, and matches the replies to them in order. */
#include "io/redis.h"

#include "base/assertion.h"
#include "base/clock.h"
#include "base/digits.h"
#include "base/embedded.h"
#include "io/dependency.h"
#include "io/loop.h"
#include "io/redis_link.h"

enum { UNANSWERED_MAX = 32768, ANSWER_WAIT_MS = 2000, TICK_MS = 100 };

extern const struct embedded redis_scripts[];

struct script {
    const char *text;
    char *sha1;
};

struct command {
    struct redis_call *call;
    size_t index;
    const struct script *script;
    size_t start, end; /* of its arguments in the call's text */
    size_t count;
};

struct redis_call {
    struct request *request;
    GString *text;
    GArray *commands;
    redisReply **replies;
    size_t unanswered;
    redis_step then;
    int64_t sent_us;
};

static struct {
    struct redis_link link;
    struct dependency dependency;
    GHashTable *scripts;
    GQueue sent; /* commands, oldest first */
} redis;

static void text_append_count(GString *text, char kind, size_t count)
{
    text_append_digits(g_string_append_c(text, kind), count);
    g_string_append_c(g_string_append_c(text, '\r'), '\n');
}

static void text_append_argument(GString *text, const char *bytes, size_t length)
{
    text_append_count(text, '$', length);
    g_string_append_len(text, bytes, (gssize)length);
    g_string_append_c(g_string_append_c(text, '\r'), '\n');
}

static void call_free(void *context)
{
    struct redis_call *call = context;
    g_string_free(call->text, true);
    g_array_free(call->commands, true);
}

struct redis_call *redis_call_new(struct request *request)
{
    struct redis_call *call = ARENA_NEW(&request->arena, struct redis_call, 1);
    call->request = request;
    call->text = g_string_sized_new(1023);
    call->commands = g_array_new(false, false, sizeof(struct command));
    return arena_own(&request->arena, call, call_free);
}

static void call_add_command(struct redis_call *call, const struct script *script)
{
    struct command command = { call, call->commands->len, script, call->text->len };
    g_array_append_val(call->commands, command);
}

void redis_command(struct redis_call *call, const char *name)
{
    call_add_command(call, NULL);
    redis_text(call, name);
}

void redis_script(struct redis_call *call, const char *name, int key_count)
{
    const struct script *script = g_hash_table_lookup(redis.scripts, name);
    ASSERT(script);
    call_add_command(call, script);
    redis_integer(call, key_count);
}

void redis_bytes(struct redis_call *call, const void *bytes, size_t length)
{
    struct command *command =
        &g_array_index(call->commands, struct command, call->commands->len - 1);
    text_append_argument(call->text, bytes, length);
    command->end = call->text->len;
    command->count++;
}

void redis_text(struct redis_call *call, const char *text)
{
    redis_bytes(call, text, strlen(text));
}

void redis_integer(struct redis_call *call, int64_t number)
{
    char text[24];
    redis_bytes(call, text, g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT, number));
}

static void command_send(struct command *command, bool with_source)
{
    g_autoptr(GString) head = g_string_sized_new(127);
    text_append_count(head, '*', command->count + (command->script ? 2 : 0));
    if (command->script) {
        const char *verb = with_source ? "EVAL" : "EVALSHA";
        const char *script = with_source ? command->script->text : command->script->sha1;
        text_append_argument(head, verb, strlen(verb));
        text_append_argument(head, script, strlen(script));
    }
    redis_link_append(&redis.link, head->str, head->len);
    redis_link_append(&redis.link, command->call->text->str + command->start,
                      command->end - command->start);
    g_queue_push_tail(&redis.sent, command);
}

static void call_resume(struct redis_call *call, const redis_value *replies, const char *lost_cause)
{
    for (size_t i = 0; i < call->commands->len; i++) {
        if (!replies[i]) {
            dependency_failed(&redis.dependency, call->request, PROBLEM_outcome_unknown,
                              lost_cause);
            return;
        }
        if (replies[i]->type == REDIS_REPLY_ERROR) {
            bool bug = g_str_has_prefix(replies[i]->str, "ERR") ||
                       g_str_has_prefix(replies[i]->str, "WRONGTYPE");
            dependency_failed(&redis.dependency, call->request,
                              bug ? PROBLEM_internal_error : PROBLEM_unavailable, replies[i]->str);
            return;
        }
    }
    dependency_answered(&redis.dependency, call->request, call->sent_us);
    call->then(call->request, replies);
}

/* Without a reply, the link was lost for that cause. */
static void command_settle(const struct command *command, redisReply *reply, const char *cause)
{
    struct redis_call *call = command->call;
    call->replies[command->index] = reply;
    if (--call->unanswered > 0)
        return;
    size_t count = call->commands->len;
    g_autofree redisReply **replies = call->replies;
    call_resume(call, (const redis_value *)replies, cause);
    for (size_t i = 0; i < count; i++)
        freeReplyObject(replies[i]);
}

static void redis_on_reply(redisReply *reply)
{
    struct command *command = g_queue_pop_head(&redis.sent);
    bool unknown_script =
        reply->type == REDIS_REPLY_ERROR && g_str_has_prefix(reply->str, "NOSCRIPT");
    if (command && !unknown_script) {
        command_settle(command, reply, NULL);
        return;
    }
    freeReplyObject(reply);
    if (!command) {
        redis_link_drop(&redis.link, "a reply to no command");
        return;
    }
    command_send(command, true);
    redis_link_flush(&redis.link);
}

static void redis_on_up(void)
{
    dependency_restored(&redis.dependency);
}

static void redis_on_down(const char *cause)
{
    dependency_lost(&redis.dependency, cause);
    for (struct command *command; (command = g_queue_pop_head(&redis.sent));)
        command_settle(command, NULL, cause);
}

static void redis_on_tick(evutil_socket_t unused, short events, void *context)
{
    const struct command *oldest = g_queue_peek_head(&redis.sent);
    if (oldest && clock_steady_us() - oldest->call->sent_us > ANSWER_WAIT_MS * INT64_C(1000))
        redis_link_drop(&redis.link, "no answer in time");
}

void redis_start(void)
{
    redis.scripts = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct embedded *file = redis_scripts; file->name; file++) {
        struct script script = { file->text,
                                 g_compute_checksum_for_string(G_CHECKSUM_SHA1, file->text, -1) };
        g_hash_table_insert(redis.scripts, (char *)file->name, g_memdup2(&script, sizeof script));
    }
    dependency_init(&redis.dependency, "redis");
    redis.link = (struct redis_link){ redis_on_up, redis_on_reply, redis_on_down };
    redis_link_start(&redis.link);
    timer_repeat(TICK_MS, redis_on_tick, NULL);
}

bool redis_is_up(void)
{
    return redis.link.up && !redis.dependency.in_outage;
}

struct next await_redis(struct redis_call *call, redis_step then)
{
    size_t count = call->commands->len;
    if (count == 0) {
        call->request->on_failure = NULL;
        return then(call->request, NULL);
    }
    if (!redis.link.up || !dependency_admits(&redis.dependency))
        return dependency_refused(&redis.dependency, call->request, PROBLEM_unavailable);
    if (redis.sent.length >= UNANSWERED_MAX && !call->request->urgent)
        return dependency_refused(&redis.dependency, call->request, PROBLEM_overloaded);

    call->replies = g_new0(redisReply *, count);
    call->unanswered = count;
    call->then = then;
    call->sent_us = clock_steady_us();
    for (size_t i = 0; i < count; i++)
        command_send(&g_array_index(call->commands, struct command, i), false);
    struct next next = request_wait(call->request);
    redis_link_flush(&redis.link);
    return next;
}
