/* Gathers a stretch of a driver's trail from PostgreSQL and from the copies of geo-svc, and has it
 * filtered and measured on a worker. */
#include "trails/reader.h"

#include "api/domain/city.h"
#include "cities/zone_index.h"
#include "core/trails/measure.h"
#include "io/postgres/postgres.h"
#include "io/process/worker.h"
#include "reports/catch_up.h"
#include "store/store.h"
#include "trails/writer.h"

/* The fixes that are measured cover more than a day, at one a second. A map needs far fewer points
 * to draw the path. */
enum { FIXES_MAX = 100000, POINTS_MAX = 2000 };

struct span_input {
    const char *driver_id, *city;
    struct instant from, to, dropped_off_at;
    struct booked_ride ride;
    bool with_points;
    struct list gaps; /* those whose routes are known */
    json_t *held;     /* what each copy has said to trail_held_post() */
};

static const struct field ride_fields[] = {
    FIELD(struct booked_ride, pickup, .schema = &point_schema),
    FIELD(struct booked_ride, dropoff, .schema = &point_schema),
    FIELD(struct booked_ride, distance_m, .max = 1e12),
    FIELD(struct booked_ride, duration_s, .max = 1e12),
};
static const struct schema ride_schema = SCHEMA(struct booked_ride, ride_fields);

static const struct field gap_fields[] = {
    FIELD(struct trail_gap, from, .schema = &point_schema),
    FIELD(struct trail_gap, to, .schema = &point_schema),
    FIELD(struct trail_gap, distance_m, .max = 1e12),
    FIELD(struct trail_gap, duration_s, .max = 1e12),
    FIELD(struct trail_gap, is_used, .optional = true),
};
static const struct schema gap_schema = SCHEMA(struct trail_gap, gap_fields);

static const struct field span_fields[] = {
    FIELD(struct span_input, driver_id, .max = PERSON_ID_MAX),
    FIELD(struct span_input, city, .max = CITY_ID_MAX),
    FIELD(struct span_input, from),
    FIELD(struct span_input, to),
    FIELD(struct span_input, dropped_off_at, .optional = true),
    FIELD(struct span_input, ride, .schema = &ride_schema),
    FIELD(struct span_input, with_points, .optional = true),
    FIELD(struct span_input, gaps, .optional = true, .schema = &gap_schema, .max = TRAIL_GAPS_MAX),
    FIELD(struct span_input, held, .optional = true),
};
const struct schema span_schema = SCHEMA(struct span_input, span_fields);

struct reading {
    GByteArray *trail;
    const char *row;
    struct measure measure;
    GArray *gaps;
    const char *answer_text; /* the whole answer, if its points were asked for */
};

static void answer_add_points(json_t *answer, const GArray *fixes)
{
    json_t *coordinates = json_array();
    json_t *times = json_array();
    size_t count = MIN(fixes->len, POINTS_MAX);
    for (size_t i = 0; i < count; i++) {
        const struct fix *fix =
            &g_array_index(fixes, struct fix, i * (fixes->len - 1) / MAX(count - 1, 1));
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

static json_t *reading_json(const struct reading *reading)
{
    const struct measure *measure = &reading->measure;
    json_t *gaps = json_array();
    for (size_t i = 0; i < reading->gaps->len; i++)
        json_array_append_new(
            gaps, schema_write(&gap_schema, &g_array_index(reading->gaps, struct trail_gap, i)));
    return json_pack("{s:o, s:I, s:I, s:I, s:I, s:b, s:b, s:b}", "gaps", gaps, "seen_m",
                     llround(measure->seen_m), "filled_m", llround(measure->filled_m), "duration_s",
                     llround(measure->duration_s), "short_m", llround(measure->short_m),
                     "has_trail", measure->has_trail, "is_partial", measure->is_partial,
                     "ends_silent", measure->ends_silent);
}

/* This runs on a worker. */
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

    struct booked_ride ride = span->ride;
    struct instant end = span->dropped_off_at.given ? span->dropped_off_at : span->to;
    ride.span = (struct span){ span->from.unix_ms, end.unix_ms };
    reading->gaps = g_array_append_vals(arena_array(&request->arena, sizeof(struct trail_gap)),
                                        span->gaps.items, span->gaps.count);
    reading->measure = ride_measure(&ride, fixes, reading->gaps);
    if (!span->with_points)
        return;
    json_auto_t *answer = reading_json(reading);
    answer_add_points(answer, fixes);
    reading->answer_text = arena_own(&request->arena, json_text(answer), g_free);
}

/* The answer also has the zones where the car was last seen, for their surcharges, and says whether
 * phones can get their fixes through just now. */
static struct next reading_on_measured(struct request *request)
{
    const struct reading *reading = request->state;
    if (reading->answer_text)
        return reply_json_text(request, 200, reading->answer_text);
    const char *city = g_intern_string(((const struct span_input *)request->input)->city);
    json_t *answer = reading_json(reading);
    json_object_set_new(answer, "end_zones", zones_at(city, reading->measure.last_seen));
    json_object_set_new(answer, "takes_fixes", json_boolean(store_is_whole()));
    return reply_json(request, 200, answer);
}

static struct next reading_on_stored(struct request *request, const struct row *row)
{
    ((struct reading *)request->state)->row =
        arena_own(&request->arena, g_strdup(row->body), g_free);
    return await_work(request, reading_measure, reading_on_measured);
}

/* The fixes in memory are copied before the stored ones are read. A flush in between can then
 * repeat a fix, but cannot hide one. */
static struct next trail_read(struct request *request)
{
    const struct span_input *input = request->input;
    struct reading *reading = request->state = ARENA_NEW(&request->arena, struct reading, 1);
    reading->trail =
        arena_own(&request->arena, g_byte_array_new(), (GDestroyNotify)g_byte_array_unref);
    trail_copy_held(input->driver_id, reading->trail);
    json_t *span = schema_write(&span_schema, input);
    json_object_del(span, "held");
    json_object_set_new(span, "bytes_max", json_integer((json_int_t)FIXES_MAX * TRAIL_FIX_SIZE));
    return await_pg(request, "geo.trail_read", span, reading_on_stored);
}

static struct next trail_read_held(struct request *request)
{
    g_autoptr(GByteArray) held = g_byte_array_new();
    trail_copy_held(((const struct span_input *)request->input)->driver_id, held);
    g_autofree char *text = g_base64_encode(held->data, held->len);
    return reply_json(request, 200, json_pack("{s:s}", "fixes", text));
}

struct next trail_post(struct request *request, const void *input)
{
    return await_trail_caught_up(request, &((const struct span_input *)input)->driver_id,
                                 trail_read);
}

struct next trail_held_post(struct request *request, const void *input)
{
    return await_trail_caught_up(request, &((const struct span_input *)input)->driver_id,
                                 trail_read_held);
}
