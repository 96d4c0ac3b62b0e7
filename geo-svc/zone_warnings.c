/* Overlaying shapes is slow, and so runs on a worker. */
#include "zone_warnings.h"

#include <math.h>

#include "edit.h"
#include "io/process/worker.h"

/* Two tracings of one border never quite agree. */
enum { UNREMARKABLE_PERCENT = 1 };

/* Cities and zones may change meanwhile, so it holds its own. */
struct inspection {
    const struct city *city;
    const struct zone *zones;
    size_t count;
    int status;
    const char *text;
    int64_t revision;
};

/* NULL if there is nothing to say. */
static json_t *zone_warning(const struct zone *zone, const struct city *city)
{
    double percent = round(100 * shape_share_outside(zone->shape, city->shape));
    if (percent <= UNREMARKABLE_PERCENT)
        return NULL;
    return json_sprintf("%.0f%% of the zone %s lies outside the city %s, where it has no pickups "
                        "and no queue.",
                        percent, zone->terms.id, city->id);
}

static void inspection_run(struct request *request)
{
    struct inspection *inspection = request->state;
    json_auto_t *warnings = json_array();
    for (size_t i = 0; i < inspection->count; i++)
        json_array_append_new(warnings, zone_warning(&inspection->zones[i], inspection->city));
    if (json_array_size(warnings) == 0)
        return;
    json_auto_t *shown = json_loads(inspection->text, 0, NULL);
    json_object_set(shown, "warnings", warnings);
    inspection->text = arena_own(&request->arena, json_text(shown), g_free);
}

static struct next inspection_on_done(struct request *request)
{
    const struct inspection *inspection = request->state;
    return reply_revision(request, inspection->status, inspection->text, inspection->revision);
}

struct next reply_warning_of(struct request *request, const struct city *city,
                             const struct zone *zones, size_t count, int status, const char *text,
                             int64_t revision)
{
    struct arena *arena = &request->arena;
    struct inspection *inspection = request->state = ARENA_NEW(arena, struct inspection, 1);
    *inspection = (struct inspection){ cities_held(city, 1, arena),
                                       zones_held(zones, count, arena),
                                       count,
                                       status,
                                       arena_printf(arena, "%s", text),
                                       revision };
    return await_work(request, inspection_run, inspection_on_done);
}
