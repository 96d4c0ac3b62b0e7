/* Tells the count of drivers to Prometheus and, city by city, to flagfall status. */
#include "drivers/counts.h"

#include <math.h>

#include "api/metrics.h"
#include "cities/city_index.h"
#include "routes.h"

static json_t *by_area;
static int64_t total;
static bool knows_total;

void census_note(json_t *drivers_by_area)
{
    static struct metric reporting = {
        "flagfall_drivers_reporting", METRIC_GAUGE,
        "Drivers with a position in Redis. Every copy gives the same figure."
    };
    json_decref(by_area);
    by_area = drivers_by_area;
    total = 0;
    knows_total = by_area != NULL;
    const char *area = NULL;
    json_t *drivers = NULL;
    json_object_foreach (by_area, area, drivers) {
        total += json_integer_value(drivers);
        knows_total &= !json_is_null(drivers);
    }
    series_set(metric_series(&reporting), knows_total ? (double)total : NAN);
}

static json_t *city_count_json(const char *id)
{
    bool is_known = by_area && !json_is_null(json_object_get(by_area, id));
    return is_known ? json_integer(json_get_integer(by_area, id)) : NULL;
}

/* From memory, so that the cities are listed even while both stores are down. */
struct next driver_counts_get(struct request *request, const void *input)
{
    size_t count = 0;
    const struct city *all = cities_by_size(&count);
    json_t *cities = json_object();
    for (const struct city *city = all; city < all + count; city++)
        json_object_set_new(cities, city->id,
                            json_pack("{s:s?, s:o*}", "name", json_get_text(city->settings, "name"),
                                      "drivers_reporting", city_count_json(city->id)));
    return reply_json(request, 200,
                      json_pack("{s:o, s:o*}", "cities", cities, "drivers_reporting",
                                knows_total ? json_integer(total) : NULL));
}
