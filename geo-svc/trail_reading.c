/* A stretch of a driver's trail, filtered and measured, for trip-svc. */
#include "core/meter.h"
#include "core/trail.h"
#include "io/postgres.h"
#include "io/worker.h"
#include "routes.h"
#include "trails.h"

/* More than a day's, at one a second. */
enum { FIXES_MAX = 100000 };

struct span_input {
    const char *driver_id;
    struct instant from, to;
    bool with_points;
    json_t *held; /* what each copy has said to trail_held_post() */
};

static const struct field span_fields[] = {
    FIELD(struct span_input, driver_id, .max = PERSON_ID_MAX),
    FIELD(struct span_input, from),
    FIELD(struct span_input, to),
    FIELD(struct span_input, with_points, .optional = true),
    FIELD(struct span_input, held, .optional = true),
};
const struct schema span_schema = SCHEMA(struct span_input, span_fields);

struct reading {
    GByteArray *trail;
    const char *row;
    const char *answer;
};

static void answer_add_points(json_t *answer, const GArray *fixes)
{
    json_t *coordinates = json_array();
    json_t *times = json_array();
    for (const struct fix *fix = (struct fix *)fixes->data;
         fix < (struct fix *)fixes->data + fixes->len; fix++) {
        struct point point = point_as_stored(fix->point);
        json_array_append_new(coordinates, json_pack("[f, f]", point.lon, point.lat));
        json_array_append_new(times, json_timestamp(fix->at_ms));
    }
    json_object_update_new(answer,
                           json_pack("{s:o, s:o}", "coordinates", coordinates, "times", times));
}

static void trail_add_part(GByteArray *trail, const json_t *part)
{
    size_t size = 0;
    g_autofree guint8 *fixes = g_base64_decode(json_get_text(part, "fixes") ?: "", &size);
    g_byte_array_append(trail, fixes, size);
}

/* On a worker. Without two fixes to believe there is no distance, which is not one of 0. */
static void reading_measure(struct request *request)
{
    const struct span_input *span = request->input;
    struct reading *reading = request->state;
    json_auto_t *row = json_loads(reading->row, 0, NULL);
    trail_add_part(reading->trail, row);
    for (size_t i = 0; i < json_array_size(span->held); i++)
        trail_add_part(reading->trail, json_array_get(span->held, i));
    g_autoptr(GArray) fixes = g_array_new(false, false, sizeof(struct fix));
    trail_unpack(reading->trail->data, reading->trail->len, span->from.unix_ms, span->to.unix_ms,
                 fixes);

    json_auto_t *answer = json_object();
    if (meter_filter(fixes) >= 2)
        json_object_set_new(answer, "distance_m", json_integer(llround(meter_distance_m(fixes))));
    if (span->with_points)
        answer_add_points(answer, fixes);
    reading->answer = arena_own(&request->arena, json_text(answer), g_free);
}

static struct next reading_on_measured(struct request *request)
{
    return reply_json_text(request, 200, ((const struct reading *)request->state)->answer);
}

static struct next reading_on_stored(struct request *request, const struct row *row)
{
    ((struct reading *)request->state)->row =
        arena_own(&request->arena, g_strdup(row->body), g_free);
    return await_work(request, reading_measure, reading_on_measured);
}

/* What is held is copied first, so a flush in between can repeat a fix but not hide one. */
struct next trail_post(struct request *request, const void *input)
{
    struct reading *reading = request->state = ARENA_NEW(&request->arena, struct reading, 1);
    reading->trail =
        arena_own(&request->arena, g_byte_array_new(), (GDestroyNotify)g_byte_array_unref);
    trail_copy_held(((const struct span_input *)input)->driver_id, reading->trail);
    json_t *span = schema_write(&span_schema, input);
    json_object_del(span, "held");
    json_object_set_new(span, "bytes_max", json_integer((json_int_t)FIXES_MAX * TRAIL_FIX_SIZE));
    return await_pg(request, "geo.trail_read", span, reading_on_stored);
}

struct next trail_held_post(struct request *request, const void *input)
{
    g_autoptr(GByteArray) held = g_byte_array_new();
    trail_copy_held(((const struct span_input *)input)->driver_id, held);
    g_autofree char *text = g_base64_encode(held->data, held->len);
    return reply_json(request, 200, json_pack("{s:s}", "fixes", text));
}
