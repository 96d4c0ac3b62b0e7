/* Makes one report of the daemons' answers, and judges whether all is well. */
#include <stdbool.h>

#include "api/json.h"
#include "base/clock.h"
#include "base/formats/timestamp.h"
#include "status/report.h"

enum { OUTBOX_LAG_MAX_S = 10, VOUCHER_LAG_MAX_S = 30 }; /* as in deploy/monitoring/alerts.yml */

static const char *const figure_names[] = {
    "drivers_reporting", "drivers_on_trips", "trips_waiting", "longest_wait_s", "offers_pending",
    "outbox_backlog",    "outbox_lag_s",     "alarms_open",   "events_lost",    "fixes_lost"
};

#define problem_add(report, ...) \
    json_array_append_new(json_object_get(report, "problems"), json_sprintf(__VA_ARGS__))

/* Whether the daemon that answered is the one that was expected at this address. */
static bool copy_is_genuine(const struct copy *copy)
{
    return g_strcmp0(json_get_text(copy->status.body, "daemon"), copy->daemon) == 0;
}

static json_t *copy_json(const struct copy *copy)
{
    const json_t *status = copy_is_genuine(copy) ? copy->status.body : NULL;
    const char *why = status ? json_get_text(status, "why_unready") : copy->status.fault;
    if (!status && !why)
        why = "Something else answers at this address.";
    return json_pack("{s:s, s:s, s:b, s:s?, s:s?, s:O?, s:O?, s:O?, s:O?}", "daemon", copy->daemon,
                     "url", copy->url, "ready", !why, "why_unready", why, "version",
                     json_get_text(status, "version"), "uptime_s",
                     json_object_get(status, "uptime_s"), "dependencies",
                     json_object_get(status, "dependencies"), "failing_jobs",
                     json_object_get(status, "failing_jobs"), "driver_port",
                     json_object_get(status, "driver_port"));
}

static bool certificate_has_ended(const json_t *copy)
{
    const char *end = json_get_text(json_object_get(copy, "driver_port"), "certificate_ends_at");
    int64_t end_ms = 0;
    return end && timestamp_parse(end, &end_ms) && end_ms <= clock_wall_ms();
}

/* Reports only the first thing that is wrong with a copy, since the rest most likely follow from
 * it. */
static void copy_judge(json_t *report, const json_t *copy)
{
    g_autofree char *who =
        g_strdup_printf("%s at %s", json_get_text(copy, "daemon"), json_get_text(copy, "url"));
    const char *job = json_string_value(json_array_get(json_object_get(copy, "failing_jobs"), 0));
    const char *lost = NULL;
    const char *name = NULL;
    json_t *state = NULL;
    json_object_foreach (json_object_get(copy, "dependencies"), name, state)
        if (!lost && g_strcmp0(json_string_value(state), "up") != 0)
            lost = name;

    if (json_get_text(copy, "why_unready"))
        problem_add(report, "%s is not ready. %s", who, json_get_text(copy, "why_unready"));
    else if (lost)
        problem_add(report, "%s cannot reach %s.", who, lost);
    else if (job)
        problem_add(report, "%s is failing its %s job. Its log has the cause.", who, job);
    else if (certificate_has_ended(copy))
        problem_add(report, "%s gives phones a certificate that has ended.", who);
}

/* The store's state as the copies of the daemon `witness` see it, or every copy if that is NULL. */
static const char *store_state(const json_t *daemons, const char *store, const char *witness)
{
    bool up = false;
    bool down = false;
    for (size_t i = 0; i < json_array_size(daemons); i++) {
        const json_t *copy = json_array_get(daemons, i);
        if (witness && strcmp(json_get_text(copy, "daemon"), witness) != 0)
            continue;
        const json_t *dependencies = json_object_get(copy, "dependencies");
        up |= g_strcmp0(json_get_text(dependencies, store), "up") == 0;
        down |= g_strcmp0(json_get_text(dependencies, store), "down") == 0;
    }
    if (down)
        return up ? "down for some" : "down";
    return up ? "up" : "unknown";
}

/* Only geo-svc is asked, since an idle trip-svc never calls Redis and would not notice it freeze. A
 * geo-svc that is ready although it calls Redis down still reaches some of a cluster's shards. */
static const char *redis_state(const json_t *daemons)
{
    const char *state = store_state(daemons, "redis", "geo-svc");
    for (size_t i = 0; i < json_array_size(daemons) && strcmp(state, "down") == 0; i++) {
        const json_t *copy = json_array_get(daemons, i);
        if (strcmp(json_get_text(copy, "daemon"), "geo-svc") == 0 &&
            json_get_boolean(copy, "ready"))
            return "down in part";
    }
    return state;
}

/* Every copy gives the same census, so this takes any that includes `figure`. If none does, it
 * takes any at all. */
static json_t *census_find(const struct copy *copies, size_t count, const char *daemon,
                           const char *figure)
{
    json_t *found = NULL;
    for (const struct copy *copy = copies; copy < copies + count; copy++)
        if (strcmp(copy->daemon, daemon) == 0 && copy_is_genuine(copy) && copy->census.body &&
            !json_object_get(found, figure))
            found = copy->census.body;
    return found;
}

static json_t *city_json(const char *id, const json_t *geo, const json_t *trips)
{
    const json_t *place = json_object_get(json_object_get(geo, "cities"), id);
    const json_t *work = json_object_get(json_object_get(trips, "cities"), id);
    return json_pack(
        "{s:s, s:s?, s:O?, s:o?, s:o?}", "id", id, "name", json_get_text(place, "name"),
        "drivers_reporting", json_object_get(place, "drivers_reporting"), "drivers_on_trips",
        trips ? json_integer(json_get_integer(work, "drivers_on_trips")) : NULL, "trips_waiting",
        trips ? json_integer(json_get_integer(work, "trips_waiting")) : NULL);
}

static void ids_add(GTree *ids, const json_t *census)
{
    const char *id = NULL;
    json_t *city = NULL;
    json_object_foreach (json_object_get(census, "cities"), id, city)
        g_tree_insert(ids, (char *)id, NULL);
}

/* Lists the cities in order of id. One that was deleted is listed for as long as it has trips. */
static json_t *cities_json(const json_t *geo, const json_t *trips)
{
    g_autoptr(GTree) ids = g_tree_new((GCompareFunc)strcmp);
    ids_add(ids, geo);
    ids_add(ids, trips);
    json_t *cities = json_array();
    for (GTreeNode *node = g_tree_node_first(ids); node; node = g_tree_node_next(node))
        json_array_append_new(cities, city_json(g_tree_node_key(node), geo, trips));
    return cities;
}

static void figure_add(json_t *report, const json_t *census, const char *name)
{
    json_t *figure = json_object_get(census, name);
    json_object_set(report, name, json_is_number(figure) ? figure : json_null());
}

static void figures_add(json_t *report, const json_t *geo, const json_t *trips)
{
    for (size_t i = 0; i < G_N_ELEMENTS(figure_names); i++)
        figure_add(report, i == 0 ? geo : trips, figure_names[i]);
    bool known = geo || json_object_size(json_object_get(trips, "cities")) > 0;
    json_object_set_new(report, "cities", known ? cities_json(geo, trips) : json_null());
    double lag_s = json_get_number(trips, "outbox_lag_s");
    if (lag_s > OUTBOX_LAG_MAX_S)
        problem_add(report, "geo-svc's view of the drivers is %.0f s behind.", lag_s);
}

/* An unclaimed payment is work for an operator, and no fault of the service. */
static void market_add(json_t *report, const json_t *market)
{
    figure_add(report, market, "orders_queued");
    figure_add(report, market, "payments_unclaimed");
    figure_add(report, market, "voucher_lag_s");
    double lag_s = json_get_number(market, "voucher_lag_s");
    if (lag_s > VOUCHER_LAG_MAX_S)
        problem_add(report, "trip-svc's view of the vouchers is %.0f s behind.", lag_s);
    if (!market && json_array_size(json_object_get(report, "problems")) == 0)
        problem_add(report, "market-svc answers, but gets no figures from PostgreSQL.");
}

/* A daemon takes seconds to give up on a stalled PostgreSQL. A failed census shows it sooner. */
static void stores_add(json_t *report, const struct copy *copies, size_t count, const json_t *trips)
{
    const json_t *daemons = json_object_get(report, "daemons");
    const char *postgres = store_state(daemons, "postgres", NULL);
    for (const struct copy *copy = copies; copy < copies + count; copy++) {
        if (strcmp(copy->daemon, "trip-svc") != 0 || !copy_is_genuine(copy) || trips ||
            strcmp(postgres, "up") != 0)
            continue;
        postgres = "stalled";
        problem_add(report, "trip-svc answers, but gets no figures from PostgreSQL.");
    }
    if (json_get_boolean(trips, "lacks_standby")) {
        postgres = "stalled";
        problem_add(report, "PostgreSQL's writes are waiting for a standby, and it has none.");
    }
    json_object_set_new(
        report, "stores",
        json_pack("{s:s, s:s}", "postgres", postgres, "redis", redis_state(daemons)));
}

json_t *status_report(const struct copy *copies, size_t count)
{
    json_t *report = json_pack("{s:b, s:[], s:[]}", "healthy", false, "problems", "daemons");
    for (size_t i = 0; i < count; i++) {
        json_t *copy = copy_json(&copies[i]);
        copy_judge(report, copy);
        json_array_append_new(json_object_get(report, "daemons"), copy);
    }
    const json_t *trips = census_find(copies, count, "trip-svc", "trips_waiting");
    stores_add(report, copies, count, trips);
    figures_add(report, census_find(copies, count, "geo-svc", "drivers_reporting"), trips);
    market_add(report, census_find(copies, count, "market-svc", "orders_queued"));
    bool healthy = json_array_size(json_object_get(report, "problems")) == 0;
    json_object_set_new(report, "healthy", json_boolean(healthy));
    return report;
}
