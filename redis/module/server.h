/* The part of Redis's module interface that this module uses. No Debian package has Redis's own
 * header, so the functions are declared here and looked up by name when the module is loaded.
 * Valkey answers to the same names. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Redis's own objects, which only its functions look into. */
struct context;
struct string;
struct key;
struct type;
struct stream;
struct info;

enum { SERVER_OK = 0, SERVER_FAILED = 1 };
enum { OPEN_TO_READ = 1, OPEN_TO_WRITE = 2 };
enum { KEY_IS_EMPTY = 0 };

typedef int (*command_function)(struct context *context, struct string **arguments, int count);

/* The layout of version 3 of Redis's table of a data type's methods. */
struct type_methods {
    uint64_t version;
    void *(*load)(struct stream *stream, int encoding);
    void (*save)(struct stream *stream, void *value);
    void (*rewrite)(struct stream *stream, struct string *key, void *value);
    size_t (*memory_usage)(const void *value);
    void *digest;
    void (*free)(void *value);
    void *auxiliary_load, *auxiliary_save;
    int auxiliary_triggers;
    size_t (*free_effort)(struct string *key, const void *value);
    void *unlink, *copy, *defragment;
};

// clang-format off
#define SERVER_FUNCTIONS(X)                                                                         \
    X(void *,         Calloc,                (size_t count, size_t size))                           \
    X(void *,         Realloc,               (void *memory, size_t size))                           \
    X(void,           Free,                  (void *memory))                                        \
    X(void,           GetRandomBytes,        (unsigned char *bytes, size_t size))                   \
    X(int,            IsModuleNameBusy,      (const char *name))                                    \
    X(void,           SetModuleAttribs,      (struct context *, const char *name, int version,      \
                                              int interface_version))                               \
    X(void,           SetModuleOptions,      (struct context *, int options))                       \
    X(int,            CreateCommand,         (struct context *, const char *name, command_function, \
                                              const char *flags, int first_key, int last_key,       \
                                              int key_step))                                        \
    X(struct type *,  CreateDataType,        (struct context *, const char *name, int encoding,     \
                                              const struct type_methods *))                         \
    X(int,            RegisterInfoFunc,      (struct context *, void (*)(struct info *, int)))      \
    X(int,            InfoAddSection,        (struct info *, const char *name))                     \
    X(int,            InfoAddFieldULongLong, (struct info *, const char *name, unsigned long long)) \
    X(const char *,   StringPtrLen,          (const struct string *, size_t *length))               \
    X(int,            StringToLongLong,      (const struct string *, long long *number))            \
    X(struct key *,   OpenKey,               (struct context *, struct string *name, int mode))     \
    X(void,           CloseKey,              (struct key *))                                        \
    X(int,            DeleteKey,             (struct key *))                                        \
    X(int,            KeyType,               (struct key *))                                        \
    X(struct type *,  ModuleTypeGetType,     (struct key *))                                        \
    X(void *,         ModuleTypeGetValue,    (struct key *))                                        \
    X(int,            ModuleTypeSetValue,    (struct key *, struct type *, void *value))            \
    X(int,            ReplyWithArray,        (struct context *, long count))                        \
    X(int,            ReplyWithError,        (struct context *, const char *error))                 \
    X(int,            ReplyWithLongLong,     (struct context *, long long number))                  \
    X(int,            ReplyWithNull,         (struct context *))                                    \
    X(int,            ReplyWithStringBuffer, (struct context *, const char *bytes, size_t length))  \
    X(int,            Replicate,             (struct context *, const char *command,                \
                                              const char *format, ...))                             \
    X(int,            ReplicateVerbatim,     (struct context *))                                    \
    X(void,           EmitAOF,               (struct stream *, const char *command,                 \
                                              const char *format, ...))                             \
    X(void,           SaveStringBuffer,      (struct stream *, const char *bytes, size_t length))   \
    X(char *,         LoadStringBuffer,      (struct stream *, size_t *length))                     \
    X(int,            IsIOError,             (struct stream *))                                     \
    X(void,           LogIOError,            (struct stream *, const char *level,                   \
                                              const char *format, ...))

/* Each has Redis's name for it, less the prefix RedisModule_. */
extern struct server {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define SERVER_MEMBER(result, name, parameters) result (*name) parameters;
    SERVER_FUNCTIONS(SERVER_MEMBER)
} server;
// clang-format on

/* Fills in `server`. Returns false if this Redis lacks any of the functions. */
bool server_find_functions(struct context *context);
