/* Encodes a call's commands in Redis's protocol, and reads replies on behalf of code that may not
 * include hiredis. */
#include "io/redis/call.h"

#include <hiredis/hiredis.h>

#include "base/assertion.h"
#include "base/embedded.h"
#include "base/formats/digits.h"

extern const struct embedded redis_scripts[];
static GHashTable *scripts;

void redis_scripts_load(void)
{
    scripts = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct embedded *file = redis_scripts; file->name; file++) {
        struct redis_script script = { file->text, g_compute_checksum_for_string(G_CHECKSUM_SHA1,
                                                                                 file->text, -1) };
        g_hash_table_insert(scripts, (char *)file->name, g_memdup2(&script, sizeof script));
    }
}

void redis_scripts_fill(char *(*fill)(const char *text))
{
    for (const struct embedded *file = redis_scripts; file->name; file++) {
        struct redis_script *script = g_hash_table_lookup(scripts, file->name);
        g_free(script->sha1);
        script->text = fill(file->text);
        script->sha1 = g_compute_checksum_for_string(G_CHECKSUM_SHA1, script->text, -1);
    }
}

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
    call->commands = g_array_new(false, false, sizeof(struct redis_command));
    return arena_own(&request->arena, call, call_free);
}

struct redis_call *redis_partial_call_new(struct request *request)
{
    struct redis_call *call = redis_call_new(request);
    call->is_partial = true;
    return call;
}

static void call_add_command(struct redis_call *call, const struct redis_script *script,
                             bool goes_anywhere)
{
    struct redis_command command = { call, script, call->text->len,
                                     .goes_anywhere = goes_anywhere };
    g_array_append_val(call->commands, command);
}

void redis_command(struct redis_call *call, const char *name)
{
    call_add_command(call, NULL, strcmp(name, "PUBLISH") == 0);
    redis_text(call, name);
}

void redis_script(struct redis_call *call, const char *name, int key_count)
{
    const struct redis_script *script = g_hash_table_lookup(scripts, name);
    ASSERT(script);
    call_add_command(call, script, false);
    redis_integer(call, key_count);
}

void redis_bytes(struct redis_call *call, const void *bytes, size_t length)
{
    struct redis_command *command =
        &g_array_index(call->commands, struct redis_command, call->commands->len - 1);
    text_append_argument(call->text, bytes, length);
    command->end = call->text->len;
    if (++command->count == 2) {
        command->key_start = command->end - strlen("\r\n") - length;
        command->key_length = length;
    }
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

GString *command_head(const struct redis_command *command, bool with_source)
{
    GString *head = g_string_sized_new(127);
    text_append_count(head, '*', command->count + (command->script ? 2 : 0));
    if (command->script) {
        const char *verb = with_source ? "EVAL" : "EVALSHA";
        const char *script = with_source ? command->script->text : command->script->sha1;
        text_append_argument(head, verb, strlen(verb));
        text_append_argument(head, script, strlen(script));
    }
    return head;
}

const char *value_text(redis_value value)
{
    return value && value->type == REDIS_REPLY_STRING ? value->str : NULL;
}

size_t value_length(redis_value value)
{
    return value && value->type == REDIS_REPLY_STRING ? value->len : 0;
}

int64_t value_integer(redis_value value)
{
    return value && value->type == REDIS_REPLY_INTEGER ? value->integer : 0;
}

size_t value_count(redis_value value)
{
    return value && value->type == REDIS_REPLY_ARRAY ? value->elements : 0;
}

redis_value value_item(redis_value value, size_t index)
{
    ASSERT(index < value_count(value));
    return value->element[index];
}
