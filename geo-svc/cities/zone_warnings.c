/* Measures how much of each zone lies outside its city. Overlaying shapes is slow, so it runs on a
 * worker. */
#include "cities/zone_warnings.h"

#include <math.h>

#include "cities/edit.h"
#include "io/process/worker.h"

/* Two drawings of one border never quite agree, so this much may lie outside without a warning. */
enum { TOLERATED_PERCENT = 1 };

/* The city and its zones may change while the worker runs, so it has copies of them. */
struct overlay {
    const struct city *city;
    const struct zone *zones;
    size_t count;
    int status;
    const char *text;
    int64_t revision;
};

/* Returns NULL if the zone needs no warning. */
static json_t *zone_warning(const struct zone *zone, const struct city *city)
{
    double percent = round(100 * shape_share_outside(zone->shape, city->shape));
    if (percent <= TOLERATED_PERCENT)
        return NULL;
    return json_sprintf("%.0f%% of the zone %s lies outside the city %s, where it has no pickups "
                        "and no queue.",
                        percent, zone->terms.id, city->id);
}

static void overlay_run(struct request *request)
{
    struct overlay *overlay = request->state;
    json_auto_t *warnings = json_array();
    for (size_t i = 0; i < overlay->count; i++)
        json_array_append_new(warnings, zone_warning(&overlay->zones[i], overlay->city));
    if (json_array_size(warnings) == 0)
        return;
    json_auto_t *shown = json_loads(overlay->text, 0, NULL);
    json_object_set(shown, "warnings", warnings);
    overlay->text = arena_own(&request->arena, json_text(shown), g_free);
}

static struct next overlay_on_done(struct request *request)
{
    const struct overlay *overlay = request->state;
    return reply_revision(request, overlay->status, overlay->text, overlay->revision);
}

struct next reply_with_zone_warnings(struct request *request, const struct city *city,
                                     const struct zone *zones, size_t count, int status,
                                     const char *text, int64_t revision)
{
    struct arena *arena = &request->arena;
    struct overlay *overlay = request->state = ARENA_NEW(arena, struct overlay, 1);
    *overlay = (struct overlay){ cities_retain(city, 1, arena),
                                 zones_retain(zones, count, arena),
                                 count,
                                 status,
                                 arena_printf(arena, "%s", text),
                                 revision };
    return await_work(request, overlay_run, overlay_on_done);
}
