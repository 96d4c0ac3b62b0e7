/* Moves a car along its path. Nothing ticks: its position is worked out from the clock when it is
 * needed. */
#include "fleet/car.h"

#include "api/json.h"
#include "base/clock.h"

struct path_search {
    struct car *car;
    struct point from, to;
    path_callback *done;
};

/* The pace need not be even, so this bisects for the position from which the rest of the way takes
 * the rest of the time. An estimate made on the way then agrees with the one made at the start. */
static struct pose car_pose(const struct car *car)
{
    const struct fleet_config *config = &car->fleet->config;
    double length_m = path_length_m(car->path);
    int64_t left_ms = car->arrives_at_ms - clock_steady_ms();
    if (left_ms <= 0)
        return path_pose(car->path, length_m);
    double share = (double)left_ms / (double)(car->arrives_at_ms - car->left_at_ms);
    double left_s = share * config->drive_s(length_m), least_m = 0, most_m = length_m;
    while (most_m - least_m > 1) {
        double middle_m = (least_m + most_m) / 2;
        *(config->drive_s(middle_m) < left_s ? &least_m : &most_m) = middle_m;
    }
    return path_pose(car->path, length_m - most_m);
}

static void car_set_off(struct car *car, GArray *path, int64_t duration_ms)
{
    g_array_unref(car->path);
    car->path = path;
    car->left_at_ms = clock_steady_ms();
    car->arrives_at_ms = car->left_at_ms + duration_ms;
}

/* A car that gets no route drives straight, so that rides go on while map-svc is down. */
static void car_on_route(const struct fetch_result *reply, void *context)
{
    g_autofree struct path_search *search = context;
    struct car *car = search->car;
    if (car->search != search)
        return;
    car->search = NULL;
    search->done(car, path_along(search->from, json_get_text(reply->body, "polyline"), search->to));
}

void car_find_path(struct car *car, struct point to, path_callback *done)
{
    car_stop(car);
    struct point from = car_pose(car).point;
    if (!car->fleet->config.follows_streets) {
        done(car, path_along(from, NULL, to));
        return;
    }
    car->search = g_new(struct path_search, 1);
    *car->search = (struct path_search){ car, from, to, done };
    g_autofree char *query =
        g_strdup_printf("from=%.6f,%.6f&to=%.6f,%.6f", from.lat, from.lon, to.lat, to.lon);
    client_try(&car->driver, CALL_route, query, car_on_route, car->search);
}

int64_t car_drive(struct car *car, GArray *path, struct duration_range range)
{
    int64_t natural_ms = llround(1000 * car->fleet->config.drive_s(path_length_m(path)));
    int64_t left_ms = MAX(car->fleet->closes_at_ms - clock_steady_ms(), 0);
    int64_t duration_ms = MIN(CLAMP(natural_ms, range.least_ms, range.most_ms), left_ms);
    car_set_off(car, path, duration_ms);
    return duration_ms;
}

void car_stop(struct car *car)
{
    car->search = NULL;
    car_set_off(car, path_new(car_pose(car).point), 0);
}

static void car_roam_along(struct car *car, GArray *path)
{
    const struct fleet_config *config = &car->fleet->config;
    double length_m = path_length_m(path);
    double roam_s = config->cruise_mps ? length_m / config->cruise_mps : config->drive_s(length_m);
    car_set_off(car, path, llround(1000 * roam_s));
}

void car_roam(struct car *car, struct point to)
{
    car_find_path(car, to, car_roam_along);
}

json_t *car_fix(const struct car *car)
{
    struct pose pose = car_pose(car);
    return json_pack("{s:f, s:f, s:i}", "lat", pose.point.lat, "lon", pose.point.lon, "heading_deg",
                     (int)pose.heading_deg);
}
