/* Tells the formats apart by their content, and reads each with its own table of field names. */
#include "core/reports/tracker_message.h"

#include "api/json.h"
#include "base/formats/timestamp.h"

struct message_format {
    const char *names[FIX_FIELDS]; /* in the order of enum fix_field */
    double speed_unit_mps;
};

static const struct message_format traccar_form = {
    { "lat", "lon", "timestamp", "accuracy", "speed", "bearing" }, 1852.0 / 3600
};
static const struct message_format traccar_json = {
    { "latitude", "longitude", "timestamp", "accuracy", "speed", "heading" }, 1
};
static const struct message_format owntracks = { { "lat", "lon", "tst", "acc", "vel", "cog" },
                                                 1 / 3.6 };

static double unix_ms_of(const json_t *value)
{
    int64_t at_ms = 0;
    if (json_is_string(value) && timestamp_parse(json_string_value(value), &at_ms))
        return (double)at_ms;
    return fix_time_ms(json_number_spelled(value));
}

/* An invalid accuracy, speed or heading counts as unknown. An invalid time spoils the whole fix,
 * which might be days old. */
static bool fields_read(const json_t *fields, const struct message_format *message_format,
                        struct given_fix *fix)
{
    *fix = (struct given_fix){ .is_object = true };
    for (enum fix_field field = 0; field < FIX_FIELDS; field++) {
        const struct fix_field_rule *rule = &fix_field_rules[field];
        const json_t *given = json_object_get(fields, message_format->names[field]);
        double value = field == FIX_AT ? unix_ms_of(given) : json_number_spelled(given);
        bool is_sound = value >= rule->min && value <= rule->max;
        if (!is_sound && (field == FIX_LAT || field == FIX_LON || (field == FIX_AT && given)))
            fix->wrong |= 1U << field;
        fix->values[field] = is_sound ? value : NAN;
    }
    fix->values[FIX_SPEED] *= message_format->speed_unit_mps;
    return !fix->wrong;
}

/* Keeps only the names that matter, and passes over a pair that is not well formed. */
static void form_add(json_t *fields, const char *text, size_t length)
{
    g_autofree char *form = g_strndup(text, length);
    char *rest = NULL;
    for (char *pair = strtok_r(form, "&", &rest); pair; pair = strtok_r(NULL, "&", &rest)) {
        char *equals = strchr(pair, '=');
        if (!equals)
            continue;
        *equals = '\0';
        g_autofree char *value = g_uri_unescape_string(equals + 1, NULL);
        for (enum fix_field field = 0; value && field < FIX_FIELDS; field++)
            if (strcmp(pair, traccar_form.names[field]) == 0)
                json_object_set_new(fields, pair, json_string(g_strchomp(value)));
    }
}

static bool document_read(const json_t *document, struct given_fix *fix)
{
    const char *type = json_get_text(document, "_type");
    if (type)
        return strcmp(type, "location") == 0 && fields_read(document, &owntracks, fix);
    const json_t *location = json_object_get(document, "location");
    json_t *given = json_object_get(location, "coords");
    json_auto_t *coords = json_is_object(given) ? json_incref(given) : json_object();
    json_object_set(coords, "timestamp", json_object_get(location, "timestamp"));
    return fields_read(coords, &traccar_json, fix);
}

bool tracker_message_read(const char *query, const char *body, size_t length, struct given_fix *fix)
{
    size_t start = json_mark_length(body, length);
    while (start < length && g_ascii_isspace(body[start]))
        start++;
    if (start < length && body[start] == '{') {
        g_autofree char *fault = NULL;
        json_auto_t *document = json_parse(body, length, &fault);
        return document_read(document, fix);
    }
    json_auto_t *fields = json_object();
    form_add(fields, query, strlen(query));
    form_add(fields, body + start, length - start);
    return fields_read(fields, &traccar_form, fix);
}

/* The text is searched rather than parsed. Traccar Client 9 puts the member in `location` or in its
 * `extras`, and writes its JSON from a template, so that one odd reading can make the JSON
 * invalid. */
static bool text_says_sos(const char *text, size_t length)
{
    static GRegex *sos;
    if (!sos)
        sos = g_regex_new("(^|&)alarm=sos\\s*(&|$)|\"alarm\"\\s*:\\s*\"sos\"",
                          G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    return memmem(text, length, "alarm", strlen("alarm")) &&
           g_regex_match_full(sos, text, (gssize)length, 0, 0, NULL, NULL);
}

bool tracker_alarm_read(const char *query, const char *body, size_t length,
                        struct tracker_alarm *alarm)
{
    if (!text_says_sos(query, strlen(query)) && !text_says_sos(body, length))
        return false;
    struct given_fix fix = { .values = { NAN, NAN, NAN } };
    tracker_message_read(query, body, length, &fix);
    struct point point = { fix.values[FIX_LAT], fix.values[FIX_LON] };
    *alarm = (struct tracker_alarm){
        .has_point = !isnan(point.lat + point.lon) && !point_is_null_island(point),
        .point = point,
        .is_dated = !isnan(fix.values[FIX_AT]) || fix.wrong & 1U << FIX_AT,
        .at_ms = given_fix_at_ms(&fix, 0),
    };
    return true;
}
