/* The routes that list the nearest available drivers: one search for a rider or an operator, and
 * many at once for dispatch-svc. */
#include "api/domain/city.h"
#include "base/clock.h"
#include "base/formats/digits.h"
#include "cities/city_index.h"
#include "core/search/listing.h"
#include "demand/outlooks.h"
#include "search/routes.h"
#include "search/runner.h"

struct nearby_input {
    double lat, lon, radius_m;
    int64_t limit;
    unsigned vehicle_class;
    int64_t seats;
    unsigned features;
};

static const struct field nearby_fields[] = {
    FIELD(struct nearby_input, lat, .min = -90, .max = 90),
    FIELD(struct nearby_input, lon, .min = -180, .max = 180),
    FIELD(struct nearby_input, radius_m, .optional = true, .fallback = 3000, .min = 1,
          .max = SEARCH_RADIUS_MAX_M),
    FIELD(struct nearby_input, limit, .optional = true, .fallback = 20, .min = 1,
          .max = SEARCH_LIMIT_MAX),
    FIELD(struct nearby_input, vehicle_class, .optional = true, .choices = vehicle_classes),
    FIELD(struct nearby_input, seats, .optional = true, .fallback = 1, .min = 1, .max = SEATS_MAX),
    FIELD(struct nearby_input, features, .optional = true, .choices = vehicle_features),
};
const struct schema nearby_schema = SCHEMA(struct nearby_input, nearby_fields);

struct searches_input {
    struct list searches;
};

static const struct field searches_fields[] = {
    FIELD(struct searches_input, searches, .schema = &search_terms_schema, .max = SEARCHES_MAX),
};
const struct schema searches_schema = SCHEMA(struct searches_input, searches_fields);

static void goal_append(GString *text, const json_t *goal)
{
    g_autofree char *point = goal ? json_text(goal) : NULL;
    if (point)
        g_string_append(g_string_append(text, ",\"goal\":"), point);
}

/* With an outlook, a driver who is following its advice has that as their `goal`. */
static GString *drivers_append(GString *text, const struct search_results *results, bool with_ids,
                               const json_t *outlook)
{
    int64_t now_ms = clock_wall_ms();
    g_string_append_c(text, '[');
    for (size_t i = 0; i < results->count; i++) {
        const struct found *found = &results->found[i];
        struct fix fix = found_fix(found, results->terms);
        int64_t age_s = MAX(0, now_ms - fix_freshness_ms(&fix)) / 1000;
        listing_add(text, with_ids ? found->id : NULL, fix.point);
        text_append_decimal(g_string_append(text, ",\"distance_m\":"), found->distance_m, 1);
        goal_append(text, outlook_followed_advice(outlook, found->id, fix.point));
        g_string_append_c(text_append_digits(g_string_append(text, ",\"age_s\":"), age_s), '}');
    }
    return g_string_append_c(text, ']');
}

/* Closes the object that `text` has begun. */
static struct next reply_found(struct request *request, GString *text, bool is_partial)
{
    g_string_append(text, is_partial ? ",\"partial\":true}" : "}");
    return reply_json_text(request, 200, text->str);
}

static struct next nearby_on_found(struct request *request, const struct search_results *results,
                                   size_t count, bool is_partial)
{
    g_autoptr(GString) text = g_string_new("{\"drivers\":");
    drivers_append(text, results, request->caller.role != ROLE_RIDER, NULL);
    return reply_found(request, text, is_partial);
}

struct next nearby_get(struct request *request, const void *input)
{
    const struct nearby_input *nearby = input;
    /* A filtered search is limited more tightly, since finding each rare vehicle can cost the
     * reading of a whole cell. */
    bool filtered = nearby->vehicle_class || nearby->features || nearby->seats > 1;
    if (filtered && request->caller.role == ROLE_RIDER && nearby->limit > 50)
        return reply_fault(request, "limit", "must be at most 50 when a rider filters by vehicle");
    struct search_terms *terms = ARENA_NEW(&request->arena, struct search_terms, 1);
    *terms = (struct search_terms){
        .point = { nearby->lat, nearby->lon },
        .radius_m = nearby->radius_m,
        .limit = nearby->limit,
        .needs = { nearby->vehicle_class, nearby->seats, nearby->features },
        .blurred = request->caller.role == ROLE_RIDER,
    };
    return await_searches(request, terms, 1, nearby_on_found);
}

static struct next searches_on_found(struct request *request, const struct search_results *results,
                                     size_t count, bool is_partial)
{
    g_autoptr(GString) text = g_string_new("{\"results\":[");
    for (size_t i = 0; i < count; i++)
        drivers_append(g_string_append(text, i ? "," : ""), &results[i], true,
                       outlook_of(area_at(results[i].terms->point)));
    return reply_found(request, g_string_append_c(text, ']'), is_partial);
}

struct next searches_post(struct request *request, const void *input)
{
    const struct list *searches = &((const struct searches_input *)input)->searches;
    return await_searches(request, searches->items, searches->count, searches_on_found);
}
