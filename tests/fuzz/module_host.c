/* Implements each function of redis/module/server.h in the plainest way that keeps its contract. */
#include "module_host.h"

#include "base/assertion.h"
#include "server.h"

int RedisModule_OnLoad(struct context *context, struct string **arguments, int count);

struct context {
    int (*find)(const char *name, void *function);
    struct host *host;
    long replies_due;
    bool is_refused, is_replicated;
};

/* The bytes are followed by NUL, as Redis's are, and by nothing more. */
struct string {
    char *bytes;
    size_t length;
};

struct key {
    struct area **area; /* NULL for a key of another type */
    int mode;
};

struct type {
    struct type_methods methods;
};

struct stream {
    GPtrArray *chunks;
    size_t next;
    bool has_failed;
    struct host *target;
};

struct host primary, replica;
static struct type type;
static GHashTable *commands;

static GPtrArray *words_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

/* The module sends only commands of a key and one more argument. */
static void host_run_sent(struct host *host, const char *command, const char *format,
                          va_list arguments)
{
    ASSERT(strcmp(format, "sb") == 0 && g_str_has_prefix(command, "FLAGFALL."));
    g_autofree char *name = g_ascii_strdown(strchr(command, '.') + 1, -1);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the callers have started the list. */
    const struct string *key = va_arg(arguments, struct string *);
    const char *bytes = va_arg(arguments, const char *);
    g_autoptr(GPtrArray) words = words_new();
    g_ptr_array_add(words, g_bytes_new(name, strlen(name)));
    g_ptr_array_add(words, g_bytes_new(key->bytes, key->length));
    g_ptr_array_add(words, g_bytes_new(bytes, va_arg(arguments, size_t)));
    ASSERT(host_run(host, words));
}

static int reply(struct context *context, long items)
{
    ASSERT(context->replies_due > 0 && items >= 0);
    context->replies_due += items - 1;
    return SERVER_OK;
}

static void *Calloc(size_t count, size_t size)
{
    return calloc(count, size);
}

static void *Realloc(void *memory, size_t size)
{
    return realloc(memory, size);
}

static void Free(void *memory)
{
    free(memory);
}

/* Each table gets another secret, as on a real replica, but every run gets the same ones. */
static void GetRandomBytes(unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = g_random_int();
}

static int IsModuleNameBusy(const char *name)
{
    return false;
}

static void SetModuleAttribs(struct context *context, const char *name, int version, int interface)
{
}

static void SetModuleOptions(struct context *context, int options)
{
}

static int CreateCommand(struct context *context, const char *name, command_function function,
                         const char *flags, int first_key, int last_key, int key_step)
{
    g_hash_table_insert(commands, strchr(name, '.') + 1, (void *)function);
    return SERVER_OK;
}

static struct type *CreateDataType(struct context *context, const char *name, int encoding,
                                   const struct type_methods *methods)
{
    type.methods = *methods;
    return &type;
}

static int RegisterInfoFunc(struct context *context, void (*describe)(struct info *, int))
{
    return SERVER_OK;
}

static int InfoAddSection(struct info *info, const char *name)
{
    return SERVER_OK;
}

static int InfoAddFieldULongLong(struct info *info, const char *name, unsigned long long number)
{
    return SERVER_OK;
}

static const char *StringPtrLen(const struct string *string, size_t *length)
{
    *length = string->length;
    return string->bytes;
}

static int StringToLongLong(const struct string *string, long long *number)
{
    char *end = NULL;
    *number = strtoll(string->bytes, &end, 10);
    return string->length > 0 && end == string->bytes + string->length ? SERVER_OK : SERVER_FAILED;
}

static struct key *OpenKey(struct context *context, struct string *name, int mode)
{
    unsigned index = name->bytes[0] - 'a';
    struct key key = { name->length == 1 && index < HOST_KEYS ? &context->host->areas[index] : NULL,
                       mode };
    return mode == OPEN_TO_READ && key.area && !*key.area ? NULL : g_memdup2(&key, sizeof key);
}

static void CloseKey(struct key *key)
{
    g_free(key);
}

static int DeleteKey(struct key *key)
{
    ASSERT(key->mode == OPEN_TO_WRITE);
    g_clear_pointer(key->area, type.methods.free);
    return SERVER_OK;
}

static int KeyType(struct key *key)
{
    return key && (!key->area || *key->area) ? !KEY_IS_EMPTY : KEY_IS_EMPTY;
}

static struct type *ModuleTypeGetType(struct key *key)
{
    return key && key->area && *key->area ? &type : NULL;
}

static void *ModuleTypeGetValue(struct key *key)
{
    return *key->area;
}

static int ModuleTypeSetValue(struct key *key, struct type *of_type, void *value)
{
    ASSERT(key->mode == OPEN_TO_WRITE && !*key->area);
    *key->area = value;
    return SERVER_OK;
}

static int ReplyWithArray(struct context *context, long count)
{
    return reply(context, count);
}

static int ReplyWithError(struct context *context, const char *error)
{
    context->is_refused = true;
    return reply(context, 0);
}

static int ReplyWithLongLong(struct context *context, long long number)
{
    return reply(context, 0);
}

static int ReplyWithNull(struct context *context)
{
    return reply(context, 0);
}

/* The copy makes ASan check every byte. */
static int ReplyWithStringBuffer(struct context *context, const char *bytes, size_t length)
{
    g_free(g_memdup2(bytes, length));
    return reply(context, 0);
}

static int Replicate(struct context *context, const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (context->host == &primary)
        host_run_sent(&replica, command, format, arguments);
    va_end(arguments);
    return SERVER_OK;
}

/* The replica runs it after the primary, since the module's commands are not reentrant. */
static int ReplicateVerbatim(struct context *context)
{
    context->is_replicated = true;
    return SERVER_OK;
}

static void EmitAOF(struct stream *stream, const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    host_run_sent(stream->target, command, format, arguments);
    va_end(arguments);
}

static void SaveStringBuffer(struct stream *stream, const char *bytes, size_t length)
{
    g_ptr_array_add(stream->chunks, g_bytes_new(bytes, length));
}

static char *LoadStringBuffer(struct stream *stream, size_t *length)
{
    stream->has_failed = stream->next == stream->chunks->len;
    if (stream->has_failed)
        return NULL;
    const void *bytes = g_bytes_get_data(stream->chunks->pdata[stream->next++], length);
    return g_memdup2(bytes, *length);
}

static int IsIOError(struct stream *stream)
{
    return stream->has_failed;
}

static void LogIOError(struct stream *stream, const char *level, const char *format, ...)
{
}

static int function_find(const char *wanted, void *function)
{
#define HOST_FIND(result, name, parameters)        \
    if (strcmp(wanted, "RedisModule_" #name) == 0) \
        *(typeof(server.name) *)function = name;
    SERVER_FUNCTIONS(HOST_FIND)
    return SERVER_OK;
}

void host_start(void)
{
    g_random_set_seed(1);
    if (commands)
        return;
    commands = g_hash_table_new(g_str_hash, g_str_equal);
    ASSERT(RedisModule_OnLoad(&(struct context){ function_find }, NULL, 0) == SERVER_OK);
}

void host_clear(struct host *host)
{
    for (int i = 0; i < HOST_KEYS; i++)
        g_clear_pointer(&host->areas[i], type.methods.free);
}

static struct string *string_new(GBytes *word)
{
    struct string *string = g_new(struct string, 1);
    const void *bytes = g_bytes_get_data(word, &string->length);
    string->bytes = memcpy(g_malloc0(string->length + 1), bytes ?: "", string->length);
    return string;
}

static void string_free(void *string)
{
    g_free(((struct string *)string)->bytes);
    g_free(string);
}

bool host_run(struct host *host, const GPtrArray *words)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(string_free);
    for (unsigned i = 0; i < words->len; i++)
        g_ptr_array_add(strings, string_new(words->pdata[i]));
    command_function command =
        g_hash_table_lookup(commands, ((struct string *)strings->pdata[0])->bytes);
    if (!command)
        return false;
    struct context context = { .host = host, .replies_due = 1 };
    g_autofree void *arguments = g_memdup2(strings->pdata, strings->len * sizeof(void *));
    command(&context, arguments, (int)strings->len);
    ASSERT(context.replies_due == 0);
    if (context.is_replicated && host == &primary)
        ASSERT(host_run(&replica, words));
    return !context.is_refused;
}

struct area *host_load(const GPtrArray *chunks, int encoding)
{
    return type.methods.load(&(struct stream){ (GPtrArray *)chunks }, encoding);
}

GPtrArray *host_save(struct area *area)
{
    struct stream stream = { words_new() };
    type.methods.save(&stream, area);
    return stream.chunks;
}

void host_rewrite(const struct host *source, int key, struct host *target)
{
    char name[] = { (char)('a' + key), '\0' };
    type.methods.rewrite(&(struct stream){ .target = target }, &(struct string){ name, 1 },
                         source->areas[key]);
}
