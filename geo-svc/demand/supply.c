/* Counts a city's idle drivers by cell and lists some of them, so that dispatch-svc can make its
 * next outlook. */
#include "api/domain/city.h"
#include "cities/city_index.h"
#include "demand/outlooks.h"
#include "demand/routes.h"
#include "drivers/epoch.h"
#include "drivers/scan.h"
#include "settings.h"

struct supply_input {
    const char *city;
    int64_t limit; /* how many idle drivers to list */
};

static const struct field supply_fields[] = {
    FIELD(struct supply_input, city, .max = CITY_ID_MAX),
    FIELD(struct supply_input, limit, .max = 20000),
};
const struct schema supply_schema = SCHEMA(struct supply_input, supply_fields);

struct supply {
    const char *area;
    int64_t idle;
    json_t *cells;  /* {geohash: count} */
    json_t *idlers; /* the first that the scan meets, which is a fair sample */
};

static void supply_count(struct supply *supply, struct point point)
{
    struct geohash_name cell = geohash_name(geohash_encode(point, MAP_PRECISION));
    json_t *count = json_object_get(supply->cells, cell.text);
    supply->idle++;
    if (count)
        json_integer_set(count, json_integer_value(count) + 1);
    else if (json_object_size(supply->cells) < MAP_CELLS_MAX)
        json_object_set_new(supply->cells, cell.text, json_integer(1));
}

static void supply_add(struct request *request, const char *id, const struct record *record)
{
    struct supply *supply = request->state;
    if (!state_is_idle(&record->state))
        return;
    supply_count(supply, record->fix.point);
    const json_t *outlook = outlook_of(supply->area);
    if (supply->idle <= ((const struct supply_input *)request->input)->limit)
        json_array_append_new(supply->idlers, json_pack("{s:s, s:o, s:O*, s:O*}", "id", id, "place",
                                                        json_point(record->fix.point), "goal",
                                                        outlook_advice(outlook, id), "advised_from",
                                                        outlook_advised_from(outlook, id)));
}

/* Surge prices follow from this count. So after a loss of data it stays `partial` until even the
 * slowest phone has had time to report. */
static struct next supply_reply(struct request *request)
{
    const struct supply *supply = request->state;
    return reply_json(request, 200,
                      json_pack("{s:I, s:O, s:O, s:O*, s:b}", "idle", (json_int_t)supply->idle,
                                "cells", supply->cells, "idlers", supply->idlers, "former_cells",
                                json_object_get(outlook_of(supply->area), "cells"), "partial",
                                epoch_lacks_drivers(supply->area, settings.fresh_s * 1000)));
}

struct next supply_post(struct request *request, const void *input)
{
    struct arena *arena = &request->arena;
    struct supply *supply = request->state = ARENA_NEW(arena, struct supply, 1);
    supply->area = g_intern_string(((const struct supply_input *)input)->city);
    supply->cells = json_keep(arena, json_object());
    supply->idlers = json_keep(arena, json_array());
    return await_area_scan(request, supply->area, supply_add, supply_reply);
}
