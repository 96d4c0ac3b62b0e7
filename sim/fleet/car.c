/* Moves a car along its path. Nothing ticks: its position is worked out from the clock when it is
 * needed. */
#include "fleet/car.h"

#include "base/clock.h"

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

int64_t car_drive(struct car *car, struct point to, struct duration_range range)
{
    GArray *path = car->fleet->config.route(car_pose(car).point, to);
    int64_t natural_ms = llround(1000 * car->fleet->config.drive_s(path_length_m(path)));
    int64_t left_ms = MAX(car->fleet->closes_at_ms - clock_steady_ms(), 0);
    int64_t duration_ms = MIN(CLAMP(natural_ms, range.least_ms, range.most_ms), left_ms);
    car_set_off(car, path, duration_ms);
    return duration_ms;
}

void car_stop(struct car *car)
{
    car_set_off(car, path_new(car_pose(car).point), 0);
}

void car_roam(struct car *car, struct point to)
{
    const struct fleet_config *config = &car->fleet->config;
    GArray *path = config->route(car_pose(car).point, to);
    double length_m = path_length_m(path);
    double roam_s = config->cruise_mps ? length_m / config->cruise_mps : config->drive_s(length_m);
    car_set_off(car, path, llround(1000 * roam_s));
}

json_t *car_fix(const struct car *car)
{
    struct pose pose = car_pose(car);
    return json_pack("{s:f, s:f, s:i}", "lat", pose.point.lat, "lon", pose.point.lon, "heading_deg",
                     (int)pose.heading_deg);
}
