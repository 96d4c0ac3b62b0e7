/* Checks JSON against a schema and fills a struct. It goes on after a fault, so that one reply
 * names every wrong field. */
#include "api/schema.h"

#include "base/formats/timestamp.h"

/* FAULTS_MAX is enough for any honest mistake, and keeps a reply from outgrowing its request. */
enum { FAULTS_MAX = 50, LIST_TEXT_MAX = 64 };

struct reader {
    struct arena *arena;
    enum schema_mode mode;
    json_t *faults;
};

/* Where a value lies in the document, as a chain of names and indexes. It is turned into text, such
 * as "stops[2].lat", only when there is a fault to report. */
struct path {
    const struct path *parent;
    const char *name;
    size_t index;
};

static const struct field point_fields[] = {
    FIELD(struct point, lat, .min = -90, .max = 90),
    FIELD(struct point, lon, .min = -180, .max = 180),
};
const struct schema point_schema = SCHEMA(struct point, point_fields);

const char *slug_check(const char *text)
{
    static const char allowed[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_";
    return g_ascii_isalnum(*text) && !text[strspn(text, allowed)]
               ? NULL
               : "must be ASCII letters, digits, - and _, starting with a letter or digit";
}

const char *currency_check(const char *text)
{
    return strlen(text) == 3 && strspn(text, G_CSET_A_2_Z) == 3
               ? NULL
               : "must be an ISO 4217 code in capitals, such as USD";
}

static void path_spell(const struct path *path, GString *text)
{
    if (!path)
        return;
    path_spell(path->parent, text);
    if (path->name)
        g_string_append_printf(text, "%s%s", text->len ? "." : "", path->name);
    else
        g_string_append_printf(text, "[%zu]", path->index);
}

G_GNUC_PRINTF(3, 4)
static void reader_fault(struct reader *reader, const struct path *path, const char *format, ...)
{
    if (!reader->faults)
        reader->faults = json_keep(reader->arena, json_array());
    if (json_array_size(reader->faults) == FAULTS_MAX)
        return;

    g_autoptr(GString) field = g_string_new(path ? "" : "body");
    path_spell(path, field);
    va_list arguments;
    va_start(arguments, format);
    json_t *message = json_vsprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(reader->faults,
                          json_pack("{s:s, s:o}", "field", field->str, "message", message));
}

static void read_text(struct reader *reader, const struct field *field, const struct path *path,
                      const json_t *value, const char **target)
{
    double length = (double)json_string_length(value);
    const char *fault = NULL;
    if (!json_is_string(value) || length < field->min || length > field->max ||
        (length == 0 && !field->optional))
        reader_fault(reader, path, "must be a string of %.0f to %.0f bytes",
                     MAX(field->min, !field->optional), field->max);
    else if (field->check && (fault = field->check(json_string_value(value))))
        reader_fault(reader, path, "%s", fault);
    *target = json_string_value(value);
}

static double read_number(struct reader *reader, const struct field *field, const struct path *path,
                          const json_t *value)
{
    bool whole = field->kind == FIELD_INTEGER;
    bool is_readable = json_is_number(value) || reader->mode == SCHEMA_QUERY;
    double number = is_readable ? json_number_spelled(value) : NAN;
    if (number >= field->min && number <= field->max && (!whole || number == floor(number)))
        return number;
    reader_fault(reader, path, "must be a %snumber from %.15g to %.15g", whole ? "whole " : "",
                 field->min, field->max);
    return 0;
}

static bool read_boolean(struct reader *reader, const struct path *path, const json_t *value)
{
    const char *text = reader->mode == SCHEMA_QUERY ? json_string_value(value) : NULL;
    if (json_is_true(value) || g_strcmp0(text, "true") == 0)
        return true;
    if (!json_is_false(value) && g_strcmp0(text, "false") != 0)
        reader_fault(reader, path, "must be true or false");
    return false;
}

static struct instant read_time(struct reader *reader, const struct path *path, const json_t *value)
{
    const int64_t year_3000_ms = INT64_C(32503680000000);
    struct instant time = { .given = true };
    const char *text = json_string_value(value) ?: "";
    if (!timestamp_parse(text, &time.unix_ms))
        reader_fault(reader, path, "%s",
                     g_pattern_match_simple("*T??:??:* ??:??", text)
                         ? "has a space before its offset; in a URL, write + as %2B"
                         : "must be an RFC 3339 time with seconds and an offset");
    else if (time.unix_ms < 0 || time.unix_ms >= year_3000_ms)
        reader_fault(reader, path, "must be in a year from 1970 to 2999");
    return time;
}

static int read_choice(struct reader *reader, const struct field *field, const struct path *path,
                       const char *name)
{
    for (int i = 0; field->choices[i]; i++)
        if (g_strcmp0(field->choices[i], name) == 0)
            return i;
    g_autofree char *names = g_strjoinv(", ", (char **)field->choices);
    reader_fault(reader, path, "must be one of: %s", names);
    return 0;
}

static unsigned read_set(struct reader *reader, const struct field *field, const struct path *path,
                         const json_t *value)
{
    unsigned set = 0;
    if (reader->mode == SCHEMA_QUERY && json_is_string(value)) {
        g_auto(GStrv) names = g_strsplit(json_string_value(value), ",", 0);
        for (size_t i = 0; names[i]; i++)
            set |= 1U << read_choice(reader, field, path, names[i]);
    } else if (!json_is_array(value)) {
        reader_fault(reader, path, "must be an array of names");
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *name = json_string_value(json_array_get(value, i));
        set |= 1U << read_choice(reader, field, &(struct path){ path, NULL, i }, name);
    }
    return set;
}

static void read_object(struct reader *reader, const struct schema *schema, const struct path *path,
                        json_t *object, void *target);

static struct list read_list(struct reader *reader, const struct field *field,
                             const struct path *path, const json_t *value)
{
    static const struct field text_item = { .max = LIST_TEXT_MAX };
    size_t count = json_array_size(value);
    if (!json_is_array(value) || (double)count > field->max) {
        reader_fault(reader, path, "must be an array of up to %.0f items", field->max);
        return (struct list){ 0 };
    }

    size_t size = field->schema ? field->schema->size : sizeof(char *);
    char *items = arena_alloc(reader->arena, count * size);
    for (size_t i = 0; i < count; i++) {
        const struct path item_path = { path, NULL, i };
        void *item = items + i * size;
        if (field->schema)
            read_object(reader, field->schema, &item_path, json_array_get(value, i), item);
        else
            read_text(reader, &text_item, &item_path, json_array_get(value, i), item);
    }
    return (struct list){ items, count };
}

static void read_value(struct reader *reader, const struct field *field, const struct path *path,
                       json_t *value, void *member)
{
    switch (field->kind) {
    case FIELD_TEXT:
        read_text(reader, field, path, value, member);
        break;
    case FIELD_INTEGER:
        *(int64_t *)member = (int64_t)read_number(reader, field, path, value);
        break;
    case FIELD_NUMBER:
        *(double *)member = read_number(reader, field, path, value);
        break;
    case FIELD_BOOLEAN:
        *(bool *)member = read_boolean(reader, path, value);
        break;
    case FIELD_CHOICE:
        *(int *)member = read_choice(reader, field, path, json_string_value(value));
        break;
    case FIELD_SET:
        *(unsigned *)member = read_set(reader, field, path, value);
        break;
    case FIELD_TIME:
        *(struct instant *)member = read_time(reader, path, value);
        break;
    case FIELD_JSON:
        *(json_t **)member = value;
        break;
    case FIELD_LIST:
        *(struct list *)member = read_list(reader, field, path, value);
        break;
    case FIELD_OBJECT:
        read_object(reader, field->schema, path, value, member);
        break;
    }
}

static void field_fall_back(const struct field *field, void *member)
{
    if (field->kind == FIELD_INTEGER)
        *(int64_t *)member = (int64_t)field->fallback;
    else if (field->kind == FIELD_NUMBER)
        *(double *)member = field->fallback;
    else if (field->kind == FIELD_BOOLEAN)
        *(bool *)member = field->fallback != 0;
    else if (field->kind == FIELD_CHOICE)
        *(int *)member = (int)field->fallback;
    else if (field->kind == FIELD_SET)
        *(unsigned *)member = (unsigned)field->fallback;
    else if (field->kind == FIELD_OBJECT)
        for (size_t i = 0; i < field->schema->count; i++)
            field_fall_back(&field->schema->fields[i],
                            (char *)member + field->schema->fields[i].offset);
}

static bool schema_knows(const struct schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->count; i++)
        if (strcmp(schema->fields[i].name, name) == 0)
            return true;
    return false;
}

static void read_object(struct reader *reader, const struct schema *schema, const struct path *path,
                        json_t *object, void *target)
{
    if (!json_is_object(object)) {
        reader_fault(reader, path, "must be an object");
        return;
    }
    for (const struct field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        const struct path field_path = { path, field->name, 0 };
        json_t *value = json_object_get(object, field->name);
        if (value && !json_is_null(value))
            read_value(reader, field, &field_path, value, (char *)target + field->offset);
        else if (field->optional)
            field_fall_back(field, (char *)target + field->offset);
        else
            reader_fault(reader, &field_path, "is required");
    }
    if (reader->mode == SCHEMA_LENIENT)
        return;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!schema_knows(schema, json_object_iter_key(at)))
            reader_fault(reader, &(struct path){ path, json_object_iter_key(at), 0 },
                         "is not a known field");
}

json_t *schema_read(const struct schema *schema, json_t *object, enum schema_mode mode,
                    struct arena *arena, void *target)
{
    struct reader reader = { arena, mode, NULL };
    read_object(&reader, schema, NULL, object, target);
    return reader.faults;
}
