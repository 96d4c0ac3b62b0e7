/* The callbacks for yajl's streaming parser. They pick out each fix's fields, and skip everything
 * else. */
#include "core/reports/fix_reader.h"

#include <yajl/yajl_parse.h>

#include "api/json.h"
#include "base/formats/digits.h"
#include "base/formats/timestamp.h"

/* The readings may be negative, which is how phones say that one is unknown. */
const struct fix_field_rule fix_field_rules[FIX_FIELDS] = {
    [FIX_LAT] = { "lat", "must be a number from -90 to 90", -90, 90 },
    [FIX_LON] = { "lon", "must be a number from -180 to 180", -180, 180 },
    [FIX_AT] = { "at", "must be an RFC 3339 time with an offset, or Unix seconds or milliseconds",
                 -DBL_MAX, DBL_MAX },
    [FIX_ACCURACY] = { "accuracy_m", "must be a number", -1e9, 1e9 },
    [FIX_SPEED] = { "speed_mps", "must be a number", -1e9, 1e9 },
    [FIX_HEADING] = { "heading_deg", "must be a number", -1e9, 1e9 },
};

struct reader {
    struct fix_listener *listener;
    int depth;
    struct given_fix fix;
    enum fix_field field; /* whose value comes next; FIX_FIELDS for an unknown one */
    unsigned named;
    const char *fault;
};

/* Returns 0 where a fix is expected, 1 among a fix's fields, and more within their values. */
static int reader_level(const struct reader *reader)
{
    return reader->depth - reader->listener->is_backlog;
}

static bool reader_is_at_field(const struct reader *reader)
{
    return reader_level(reader) == 1 && reader->field != FIX_FIELDS;
}

static void reader_begin_fix(struct reader *reader, bool is_object)
{
    reader->fix = (struct given_fix){ { NAN, NAN, NAN, NAN, NAN, NAN }, .is_object = is_object };
    reader->field = FIX_FIELDS;
    reader->named = 0;
}

static void reader_end_fix(struct reader *reader)
{
    for (enum fix_field required = FIX_LAT; required <= FIX_LON; required++)
        if (isnan(reader->fix.values[required]))
            reader->fix.wrong |= 1U << required;
    reader->listener->on_fix(&reader->fix, reader->listener->context);
}

/* Takes a scalar value. NaN stands for one that is not a number. */
static int reader_take(struct reader *reader, double value)
{
    if (reader_level(reader) == 0) {
        reader_begin_fix(reader, false);
        reader_end_fix(reader);
    } else if (reader_is_at_field(reader)) {
        const struct fix_field_rule *rule = &fix_field_rules[reader->field];
        if (value >= rule->min && value <= rule->max)
            reader->fix.values[reader->field] = value;
        else
            reader->fix.wrong |= 1U << reader->field;
    }
    return true;
}

static int on_null(void *reader)
{
    return reader_is_at_field(reader) || reader_take(reader, NAN);
}

static int on_boolean(void *reader, int value)
{
    return reader_take(reader, NAN);
}

/* The two cannot be confused: 1e11 milliseconds is in 1973, and 1e11 seconds is in 5138. */
double fix_time_ms(double number)
{
    return number < 1e11 ? number * 1000 : number;
}

static int on_number(void *context, const char *text, size_t length)
{
    struct reader *reader = context;
    double value = decimal_read(text, length);
    if (isinf(value))
        reader->fault = "a number is too large";
    return !reader->fault &&
           reader_take(reader, reader->field == FIX_AT ? fix_time_ms(value) : value);
}

static int on_string(void *context, const unsigned char *bytes, size_t length)
{
    struct reader *reader = context;
    g_autofree char *text = reader->field == FIX_AT ? g_strndup((const char *)bytes, length) : NULL;
    int64_t at_ms = 0;
    bool is_time = text && strlen(text) == length && timestamp_parse(text, &at_ms);
    return reader_take(reader, is_time ? (double)at_ms : NAN);
}

static int on_key(void *context, const unsigned char *name, size_t length)
{
    struct reader *reader = context;
    if (reader_level(reader) != 1)
        return true;
    for (reader->field = 0; reader->field < FIX_FIELDS; reader->field++) {
        const char *known = fix_field_rules[reader->field].name;
        if (strlen(known) != length || memcmp(known, name, length) != 0)
            continue;
        if (reader->named & 1U << reader->field)
            reader->fault = "a fix has a duplicate key";
        reader->named |= 1U << reader->field;
        break;
    }
    return !reader->fault;
}

static int reader_open(struct reader *reader, bool is_object)
{
    if (reader->depth == 0 && !is_object)
        reader->listener->is_backlog = true;
    else if (reader_level(reader) == 0)
        reader_begin_fix(reader, is_object);
    else
        reader_take(reader, NAN);
    if (++reader->depth > JSON_DEPTH_MAX)
        reader->fault = "nested deeper than 32 levels";
    return !reader->fault;
}

static int on_object(void *reader)
{
    return reader_open(reader, true);
}

static int on_array(void *reader)
{
    return reader_open(reader, false);
}

static int on_close(void *context)
{
    struct reader *reader = context;
    reader->depth--;
    if (reader_level(reader) == 0)
        reader_end_fix(reader);
    return true;
}

const char *fixes_read(const char *text, size_t length, struct fix_listener *listener,
                       struct arena *arena)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    struct reader reader = { listener, .field = FIX_FIELDS };
    size_t mark = json_mark_length(text, length);
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &reader);
    bool parsed =
        yajl_parse(parser, (const unsigned char *)text + mark, length - mark) == yajl_status_ok &&
        yajl_complete_parse(parser) == yajl_status_ok;
    if (!parsed && !reader.fault) {
        unsigned char *message = yajl_get_error(parser, false, NULL, 0);
        reader.fault = arena_printf(arena, "%s", g_strchomp((char *)message));
        yajl_free_error(parser, message);
    }
    yajl_free(parser);
    return reader.fault;
}
