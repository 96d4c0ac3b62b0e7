/* A schema is a table of fields that describes a C struct. One table both checks JSON into the
 * struct and writes the struct out as JSON. This one takes a required `seats`:
 *
 * static const struct field fields[] = { FIELD(struct input, seats, .min = 1, .max = 8) }; */
#pragma once

#include <stddef.h>

#include "api/json.h"

/* FIELD() picks the kind from the member's C type, and the kind says what the row's limits mean. */
enum field_kind {
    FIELD_TEXT,    /* const char *: `min` to `max` bytes; only an optional one may be empty */
    FIELD_INTEGER, /* int64_t: `min` to `max` */
    FIELD_NUMBER,  /* double: `min` to `max` */
    FIELD_BOOLEAN, /* bool */
    FIELD_CHOICE,  /* int: an index into `choices` */
    FIELD_SET,     /* unsigned: a bit for each of `choices`, from an array of names */
    FIELD_TIME,    /* struct instant: RFC 3339 with any offset, from 1970 to 2999 */
    FIELD_JSON,    /* json_t *: anything, borrowed */
    FIELD_LIST,    /* struct list: up to `max` structs of `schema`, or texts without one */
    FIELD_OBJECT,  /* any other struct: `schema` */
};

struct list {
    void *items;
    size_t count;
};

struct instant {
    int64_t unix_ms;
    bool given;
};

struct field {
    const char *name;
    size_t offset;
    enum field_kind kind;
    /* An optional field may be absent or null. A text is then NULL, a nested struct takes the
     * fallbacks of its own fields, and a number, boolean, set or choice takes `fallback`. */
    bool optional;
    double fallback; /* NO_CHOICE leaves a choice unmade */
    double min, max;
    const char *const *choices; /* ends with NULL */
    const struct schema *schema;
    const char *(*check)(const char *text); /* a further test, which returns the fault or NULL */
    /* Keeps a member of a request's body out of the audit trail. Set it on secrets, and on anything
     * about a person, since the trail outlasts that person's erasure. */
    bool unaudited;
};

enum { NO_CHOICE = -1 };

// clang-format off
#define FIELD(type, member, ...)                                                                   \
    { .name = #member, .offset = offsetof(type, member),                                           \
      .kind = _Generic(((type *)0)->member, const char *: FIELD_TEXT, int64_t: FIELD_INTEGER,      \
                       double: FIELD_NUMBER, bool: FIELD_BOOLEAN, int: FIELD_CHOICE,               \
                       unsigned: FIELD_SET, json_t *: FIELD_JSON, struct list: FIELD_LIST,         \
                       struct instant: FIELD_TIME, default: FIELD_OBJECT), __VA_ARGS__ }
// clang-format on

/* Makes the row of an optional number. */
#define DEFAULTED(type, member, fallback_, min_, max_) \
    FIELD(type, member, .optional = true, .fallback = (fallback_), .min = (min_), .max = (max_))

struct schema {
    const struct field *fields;
    size_t count;
    size_t size;
};

#define SCHEMA(type, fields)                       \
    {                                              \
        fields, G_N_ELEMENTS(fields), sizeof(type) \
    }

extern const struct schema point_schema;

/* These are for a field's `check`, on kinds of text that several daemons take. */
const char *slug_check(const char *text);
const char *currency_check(const char *text);

enum schema_mode {
    SCHEMA_STRICT,  /* unknown members are faults */
    SCHEMA_QUERY,   /* the same, and numbers and booleans come as text */
    SCHEMA_LENIENT, /* unknown members are ignored */
};

/* Checks `object` and fills the zeroed `target`, whose texts then point into `object`. Returns NULL
 * if all is well, or else an array of {field, message}, which the arena owns. */
json_t *schema_read(const struct schema *schema, json_t *object, enum schema_mode mode,
                    struct arena *arena, void *target);

/* Returns the struct as a new object, without the texts, choices, times and JSON that are
 * absent. */
json_t *schema_write(const struct schema *schema, const void *source);
