/* Encodes a call's commands in Redis's protocol, and reads replies on behalf of code that may not
 * include hiredis. */
#include "io/redis/call.h"

#include <hiredis/hiredis.h>

#include "base/assertion.h"
#include "base/embedded.h"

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

enum { NUMBER_SIZE_MAX = 21 };

/* Writes the digits so that they end at `end`, and returns where they begin. */
static char *digits_before(char *end, uint64_t number)
{
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

/* Appends a line such as "$12", and then room for so many more bytes, which it returns. */
static char *text_append_count(GString *text, char kind, size_t count, size_t room)
{
    char line[NUMBER_SIZE_MAX + 2], *end = line + sizeof line;
    end[-2] = '\r';
    end[-1] = '\n';
    char *start = digits_before(end - 2, count);
    *--start = kind;
    size_t before = text->len;
    g_string_set_size(text, before + (end - start) + room);
    return mempcpy(text->str + before, start, end - start);
}

static char *text_append_argument(GString *text, size_t length)
{
    char *room = text_append_count(text, '$', length, length + 2);
    room[length] = '\r';
    room[length + 1] = '\n';
    return room;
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

char *redis_room(struct redis_call *call, size_t length)
{
    struct redis_command *command =
        &g_array_index(call->commands, struct redis_command, call->commands->len - 1);
    char *room = text_append_argument(call->text, length);
    command->end = call->text->len;
    if (++command->count == 2) {
        command->key_start = room - call->text->str;
        command->key_length = length;
    }
    return room;
}

void redis_bytes(struct redis_call *call, const void *bytes, size_t length)
{
    memcpy(redis_room(call, length), bytes, length);
}

void redis_text(struct redis_call *call, const char *text)
{
    redis_bytes(call, text, strlen(text));
}

void redis_integer(struct redis_call *call, int64_t number)
{
    char text[NUMBER_SIZE_MAX], *end = text + sizeof text;
    char *start = digits_before(end, number < 0 ? -(uint64_t)number : (uint64_t)number);
    if (number < 0)
        *--start = '-';
    redis_bytes(call, start, end - start);
}

static void text_append_word(GString *text, const char *word)
{
    size_t length = strlen(word);
    memcpy(text_append_argument(text, length), word, length);
}

void command_write(const struct redis_command *command, bool with_source, GString *text)
{
    text_append_count(text, '*', command->count + (command->script ? 2 : 0), 0);
    if (command->script) {
        text_append_word(text, with_source ? "EVAL" : "EVALSHA");
        text_append_word(text, with_source ? command->script->text : command->script->sha1);
    }
    g_string_append_len(text, command->call->text->str + command->start,
                        (gssize)(command->end - command->start));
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
