/* The route that shows where all of a city's drivers are and what they are doing, for the
 * operator's map. */
#include "api/domain/city.h"
#include "base/formats/digits.h"
#include "cities/city_index.h"
#include "core/search/listing.h"
#include "drivers/epoch.h"
#include "drivers/scan.h"
#include "search/routes.h"

enum { SHOWN_MAX = 20000 };
enum activity { IDLE, OFFERED, BUSY, OFFLINE, ACTIVITIES };
static const char *const activities[] = { "idle", "offered", "busy", "offline" };

struct fleet_input {
    const char *id;
    double south, west, north, east;
};

static const struct field fleet_fields[] = {
    FIELD(struct fleet_input, id, .max = CITY_ID_MAX, .check = slug_check),
    DEFAULTED(struct fleet_input, south, -90, -90, 90),
    DEFAULTED(struct fleet_input, west, -180, -180, 180),
    DEFAULTED(struct fleet_input, north, 90, -90, 90),
    DEFAULTED(struct fleet_input, east, 180, -180, 180),
};
const struct schema fleet_schema = SCHEMA(struct fleet_input, fleet_fields);

struct fleet {
    GString *text;
    size_t in_view, counts[ACTIVITIES];
};

static enum activity state_activity(const struct driver_state *state)
{
    if (state->flags & DRIVER_OFFERED && !state->carrying)
        return OFFERED;
    if (state->flags & DRIVER_HAS_WORK)
        return BUSY;
    return state->flags & DRIVER_AVAILABLE ? IDLE : OFFLINE;
}

static void fleet_add(struct request *request, const char *id, const struct record *record)
{
    const struct fleet_input *view = request->input;
    struct fleet *fleet = request->state;
    struct point at = record->fix.point;
    enum activity activity = state_activity(&record->state);
    fleet->counts[activity]++;
    if (!box_overlaps((struct box){ view->south, view->west, view->north, view->east },
                      box_of(at)) ||
        fleet->in_view++ >= SHOWN_MAX)
        return;
    GString *text = fleet->text;
    listing_add(text, id, at);
    if (record->fix.heading_deg != NO_HEADING)
        text_append_digits(g_string_append(text, ",\"heading_deg\":"), record->fix.heading_deg);
    g_string_append(g_string_append(g_string_append(text, ",\"state\":\""), activities[activity]),
                    "\"}");
}

static struct next fleet_reply(struct request *request)
{
    const struct fleet *fleet = request->state;
    g_string_append_printf(fleet->text, "],\"in_view\":%zu,\"counts\":", fleet->in_view);
    for (enum activity i = 0; i < ACTIVITIES; i++)
        g_string_append_printf(fleet->text, "%c\"%s\":%zu", i ? ',' : '{', activities[i],
                               fleet->counts[i]);
    const char *city = ((const struct fleet_input *)request->input)->id;
    g_string_append(fleet->text,
                    epoch_lacks_drivers(city, APP_PERIOD_MS) ? "},\"partial\":true}" : "}}");
    return reply_json_text(request, 200, fleet->text->str);
}

static void text_free(void *text)
{
    g_string_free(text, true);
}

struct next fleet_get(struct request *request, const void *input)
{
    const struct city *city = city_find(((const struct fleet_input *)input)->id);
    if (!city)
        return reply_problem(request, PROBLEM_not_found, NULL);
    struct fleet *fleet = request->state = ARENA_NEW(&request->arena, struct fleet, 1);
    fleet->text = arena_own(&request->arena, g_string_new("{\"drivers\":["), text_free);
    return await_area_scan(request, city->id, fleet_add, fleet_reply);
}
