/* A city has two sets of speeds. The *settled* ones hold every lesson that is over. The ones in use
 * are those corrected by the rides since, which trip-svc sends whole each time there are more. When
 * they make a full batch, they are settled too. So a quiet street's rides add up over weeks, and
 * yet map-svc stores none. A file's trips are settled at once. */
#include "learning/lessons.h"

#include "api/domain/city.h"
#include "base/clock.h"
#include "io/postgres/postgres.h"
#include "io/process/worker.h"
#include "roads/learning/learning.h"
#include "travel/maps/city_maps.h"
#include "travel/maps/layer_reader.h"

/* After a lesson, a city rests this many times as long as it took, so that learning and taking up
 * the new speeds use little of a core. One that has a backlog rests only as long as it took. */
enum { REST_FACTOR = 20, REST_MAX_S = 300 };

struct lesson_input {
    const char *city;
    /* Each is [start, duration_s, pickup's lat and lon, drop-off's, driven_m, driver, rider]. */
    json_t *trips;
    double until_s;
    /* trip-svc's {after, until, is_full}. Without it the trips are a file's, and their times are
     * seconds since 1970 on the city's clock. */
    json_t *rides;
};

static const struct field lesson_fields[] = {
    FIELD(struct lesson_input, city, .max = CITY_ID_MAX),
    FIELD(struct lesson_input, trips),
    FIELD(struct lesson_input, until_s, .min = -1e12, .max = 1e12),
    FIELD(struct lesson_input, rides, .optional = true),
};
const struct schema lesson_schema = SCHEMA(struct lesson_input, lesson_fields);

struct learning {
    const struct city_map *map;
    int64_t started_ms;
    json_t *revision; /* of the city's row, which must not change meanwhile */
    GBytes *settled;
    size_t verdicts[TRIP_VERDICTS];
    json_t *speeds; /* in base64 */
};

static bool is_learning;

static int64_t lesson_unix_s(const struct request *request, double seconds)
{
    const struct learning *learning = request->state;
    if (((const struct lesson_input *)request->input)->rides)
        return (int64_t)seconds;
    gint64 local_s = (gint64)seconds;
    int interval = g_time_zone_adjust_time(learning->map->zone, G_TIME_TYPE_STANDARD, &local_s);
    return local_s - g_time_zone_get_offset(learning->map->zone, interval);
}

static struct timed_trip trip_read(const struct request *request, const json_t *list)
{
    const struct city_map *map = ((const struct learning *)request->state)->map;
    double cells[9];
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        cells[i] = json_number_value(json_array_get(list, i));
    return (struct timed_trip){ { cells[2], cells[3] },
                                { cells[4], cells[5] },
                                moment_at(lesson_unix_s(request, cells[0]), map->zone),
                                cells[1],
                                cells[6],
                                (uint32_t)(int64_t)cells[7],
                                (uint32_t)(int64_t)cells[8] };
}

/* This runs on a worker. */
static void lesson_learn(struct request *request)
{
    const struct lesson_input *input = request->input;
    struct learning *learning = request->state;
    size_t count = json_array_size(input->trips);
    struct timed_trip *trips = ARENA_NEW(&request->arena, struct timed_trip, count);
    for (size_t i = 0; i < count; i++)
        trips[i] = trip_read(request, json_array_get(input->trips, i));
    struct lesson lesson = { trips, count,
                             MIN(lesson_unix_s(request, input->until_s), clock_wall_ms() / 1000),
                             learning->map->travel_factor };
    struct speeds *before = speeds_open(learning->settled);
    struct speeds *after =
        speeds_learn(before, learning->map->traffic, &lesson, learning->verdicts);
    g_autoptr(GBytes) packed = speeds_pack(after);
    g_autofree char *text =
        g_base64_encode(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    learning->speeds = json_keep(&request->arena, json_string_nocheck(text));
    speeds_free(before);
    speeds_free(after);
}

static struct next lesson_put_off(struct request *request)
{
    return reply_json_text(request, 202, "{}");
}

static struct next lesson_on_stored(struct request *request, const struct row *row)
{
    const size_t *verdicts = ((const struct learning *)request->state)->verdicts;
    if (row->problem)
        return lesson_put_off(request);
    json_t *answer =
        json_pack("{s:i, s:i, s:i, s:i}", "used", (int)verdicts[TRIP_USED], "off_map",
                  (int)verdicts[TRIP_OFF_MAP], "too_short", (int)verdicts[TRIP_TOO_SHORT],
                  "implausible", (int)verdicts[TRIP_IMPLAUSIBLE]);
    json_object_update(answer, row_json(request, row));
    return reply_json(request, 200, answer);
}

static struct next lesson_on_learned(struct request *request)
{
    const struct lesson_input *input = request->input;
    const struct learning *learning = request->state;
    double took_s = (double)(clock_steady_ms() - learning->started_ms) / 1000;
    double rest_s =
        json_get_boolean(input->rides, "is_full") ? took_s : fmin(REST_FACTOR * took_s, REST_MAX_S);
    return await_pg(request, "map.lesson_store",
                    json_pack("{s:s, s:O, s:O*, s:O, s:i, s:f}", "city", input->city, "revision",
                              learning->revision, "rides", input->rides, "speeds", learning->speeds,
                              "used", (int)learning->verdicts[TRIP_USED], "rest_s", rest_s),
                    lesson_on_stored);
}

static struct next lesson_on_settled(struct request *request, GBytes *settled)
{
    ((struct learning *)request->state)->settled = settled;
    return settled ? await_work(request, lesson_learn, lesson_on_learned) : lesson_put_off(request);
}

static struct next lesson_on_begun(struct request *request, const struct row *row)
{
    struct learning *learning = request->state;
    if (row->problem)
        return lesson_put_off(request);
    const json_t *begun = row_json(request, row), *settled = json_object_get(begun, "settled");
    learning->revision = json_object_get(begun, "revision");
    return json_is_object(settled) ? await_layer(request, learning->map->city, "settled_speeds",
                                                 settled, lesson_on_settled)
                                   : await_work(request, lesson_learn, lesson_on_learned);
}

static void lesson_end(void *unused)
{
    is_learning = false;
}

/* A copy learns one lesson at a time, which bounds its memory and leaves a core for routes. */
struct next lesson_post(struct request *request, const void *input)
{
    const struct lesson_input *lesson = input;
    struct learning *learning = request->state = ARENA_NEW(&request->arena, struct learning, 1);
    *learning = (struct learning){ city_maps_find(city_maps_hold(&request->arena), lesson->city),
                                   clock_steady_ms() };
    if (json_array_size(lesson->trips) > LESSON_TRIPS_MAX)
        return reply_fault(request, "trips", "has too many items");
    if (is_learning || !learning->map)
        return lesson_put_off(request);
    is_learning = true;
    arena_own(&request->arena, request, lesson_end);
    return await_pg(request, "map.lesson_begin",
                    json_pack("{s:s, s:O*}", "city", lesson->city, "rides", lesson->rides),
                    lesson_on_begun);
}
