/* Writes a struct as the JSON that its schema reads. */
#include "api/schema.h"

static json_t *write_set(const struct field *field, unsigned set)
{
    json_t *names = json_array();
    for (int i = 0; field->choices[i]; i++)
        if (set & 1U << i)
            json_array_append_new(names, json_string(field->choices[i]));
    return names;
}

static json_t *write_list(const struct schema *schema, const struct list *list)
{
    json_t *items = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(items,
                              schema ? schema_write(schema, (char *)list->items + i * schema->size)
                                     : json_string(((const char **)list->items)[i]));
    return items;
}

static json_t *write_value(const struct field *field, const void *member)
{
    switch (field->kind) {
    case FIELD_TEXT:
        return json_string(*(const char *const *)member);
    case FIELD_INTEGER:
        return json_integer(*(const int64_t *)member);
    case FIELD_NUMBER:
        return json_real(*(const double *)member);
    case FIELD_BOOLEAN:
        return json_boolean(*(const bool *)member);
    case FIELD_CHOICE:
        return *(const int *)member == NO_CHOICE
                   ? NULL
                   : json_string(field->choices[*(const int *)member]);
    case FIELD_SET:
        return write_set(field, *(const unsigned *)member);
    case FIELD_TIME:
        return ((const struct instant *)member)->given
                   ? json_timestamp(((const struct instant *)member)->unix_ms)
                   : NULL;
    case FIELD_JSON:
        return json_incref(*(json_t *const *)member);
    case FIELD_LIST:
        return write_list(field->schema, member);
    case FIELD_OBJECT:
        return schema_write(field->schema, member);
    }
    return NULL;
}

json_t *schema_write(const struct schema *schema, const void *source)
{
    json_t *object = json_object();
    for (const struct field *field = schema->fields; field < schema->fields + schema->count;
         field++) {
        json_t *value = write_value(field, (const char *)source + field->offset);
        if (value)
            json_object_set_new(object, field->name, value);
    }
    return object;
}
