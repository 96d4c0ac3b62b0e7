/* Wraps jansson's parsing, printing and look-ups. */
#include "api/json.h"

#include "base/assertion.h"
#include "base/formats/timestamp.h"

/* With GLib's allocator, running out of memory aborts, and dumped text can be freed with
 * g_free(). */
__attribute__((constructor)) static void json_use_glib_memory(void)
{
    json_set_alloc_funcs(g_malloc, g_free);
}

static bool json_fits_depth(json_t *value, int depth)
{
    if (!json_is_array(value) && !json_is_object(value))
        return true;
    if (depth == 0)
        return false;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!json_fits_depth(json_array_get(value, i), depth - 1))
            return false;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (!json_fits_depth(json_object_iter_value(at), depth - 1))
            return false;
    return true;
}

size_t json_mark_length(const char *text, size_t length)
{
    return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

json_t *json_parse(const char *text, size_t length, char **fault)
{
    size_t mark = json_mark_length(text, length);
    json_error_t error;
    json_t *value = json_loadb(text + mark, length - mark, JSON_REJECT_DUPLICATES, &error);
    if (!value) {
        *fault = g_strdup_printf("line %d, column %d: %s", error.line, error.column, error.text);
    } else if (!json_fits_depth(value, JSON_DEPTH_MAX)) {
        *fault = g_strdup_printf("nested deeper than %d levels", JSON_DEPTH_MAX);
        g_clear_pointer(&value, json_decref);
    }
    return value;
}

char *json_text(const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    ASSERT(text);
    return text;
}

json_t *json_keep(struct arena *arena, json_t *value)
{
    return arena_own(arena, value, (GDestroyNotify)json_decref);
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

int64_t json_get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool json_get_boolean(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

double json_get_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

struct point json_get_point(const json_t *object, const char *key)
{
    const json_t *point = json_object_get(object, key);
    return (struct point){ json_get_number(point, "lat"), json_get_number(point, "lon") };
}

double json_number_spelled(const json_t *value)
{
    const char *text = json_string_value(value);
    if (!text)
        return json_is_number(value) ? json_number_value(value) : NAN;
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return end > text && !*end ? number : NAN;
}

json_t *json_point(struct point point)
{
    return json_pack("{s:f, s:f}", "lat", point.lat, "lon", point.lon);
}

json_t *json_timestamp(int64_t unix_ms)
{
    return json_string(timestamp_format(unix_ms).text);
}
