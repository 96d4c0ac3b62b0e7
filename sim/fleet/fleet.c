/* Puts cars on the road, moves them, and reports where they are. */
#include "api/json.h"
#include "base/clock.h"
#include "fleet/car.h"

/* Between cars as they come on shift, each of which is a write to the database. */
enum { STAGGER_MIN_MS = 4 };

/* Dealt out in turn. */
static const struct model {
    const char *class, *description, *feature;
    int seats;
} models[] = {
    { "standard", "Yellow saloon", NULL, 4 },
    { "standard", "White hatchback", "electric", 4 },
    { "van", "Blue van with a ramp", "wheelchair", 6 },
    { "standard", "Grey estate", "pets", 4 },
    { "comfort", "Silver saloon", NULL, 4 },
    { "standard", "Yellow saloon", NULL, 4 },
    { "van", "Yellow minivan", "large_luggage", 6 },
    { "standard", "Red hatchback", "child_seat", 4 },
    { "premium", "Black limousine", NULL, 4 },
    { "standard", "Green estate", "bike_rack", 4 },
    { "van", "White minivan", "large_luggage", 6 },
    { "standard", "Yellow saloon", NULL, 4 },
};

static json_t *car_vehicle(const struct car *car)
{
    size_t index = car - car->fleet->cars;
    const struct model *model = &models[index % G_N_ELEMENTS(models)];
    return json_pack("{s:s, s:i, s:[s*], s:s, s:o}", "class", model->class, "seats", model->seats,
                     "features", model->feature, "description", model->description, "plate",
                     json_sprintf("SIM %03zu", index + 1));
}

/* The pace need not be even. A car is where the rest of the way takes the rest of the time, so that
 * an estimate made on the way agrees with one made at the start. */
static struct pose car_pose(const struct car *car)
{
    const struct fleet_plan *plan = &car->fleet->plan;
    double length_m = path_length_m(car->path);
    int64_t left_ms = car->arrives_at_ms - clock_steady_ms();
    if (left_ms <= 0)
        return path_pose(car->path, length_m);
    double share = (double)left_ms / (double)(car->arrives_at_ms - car->left_at_ms);
    double left_s = share * plan->drive_s(length_m), least_m = 0, most_m = length_m;
    while (most_m - least_m > 1) {
        double middle_m = (least_m + most_m) / 2;
        *(plan->drive_s(middle_m) < left_s ? &least_m : &most_m) = middle_m;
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

int64_t car_drive(struct car *car, struct point to, struct span span)
{
    GArray *path = car->fleet->plan.route(car_pose(car).point, to);
    int64_t natural_ms = llround(1000 * car->fleet->plan.drive_s(path_length_m(path)));
    int64_t left_ms = MAX(car->fleet->closes_at_ms - clock_steady_ms(), 0);
    int64_t duration_ms = MIN(CLAMP(natural_ms, span.least_ms, span.most_ms), left_ms);
    car_set_off(car, path, duration_ms);
    return duration_ms;
}

void car_stop(struct car *car)
{
    car_set_off(car, path_new(car_pose(car).point), 0);
}

static void car_roam(struct car *car, struct point to)
{
    const struct fleet_plan *plan = &car->fleet->plan;
    GArray *path = plan->route(car_pose(car).point, to);
    double length_m = path_length_m(path);
    double roam_s = plan->cruise_mps ? length_m / plan->cruise_mps : plan->drive_s(length_m);
    car_set_off(car, path, llround(1000 * roam_s));
}

static void car_heed(struct car *car, const json_t *news)
{
    bool advised = json_is_object(json_object_get(news, "advice"));
    struct point goal = json_get_point(news, "advice");
    if (advised && (!car->advised || point_distance_m(goal, car->goal) > 1)) {
        car->fleet->counts.advices++;
        car_roam(car, goal);
    } else if (!advised && car->advised) {
        car_stop(car);
    }
    car->advised = advised;
    car->goal = goal;
}

static void car_on_reported(const struct fetch_result *reply, void *context)
{
    struct car *car = context;
    timer_start(car->report_timer, car->fleet->plan.report_ms);
    if (!reply_is_success(reply))
        return;
    car->fleet->counts.on_road += !car->on_road;
    car->on_road = true;
    if (!car->work)
        car_heed(car, reply->body);
    driver_read_news(car, reply->body);
}

json_t *car_fix(const struct car *car)
{
    struct pose pose = car_pose(car);
    return json_pack("{s:f, s:f, s:i}", "lat", pose.point.lat, "lon", pose.point.lon, "heading_deg",
                     (int)pose.heading_deg);
}

static void car_report(struct car *car)
{
    const struct fleet_plan *plan = &car->fleet->plan;
    if (plan->cruise_mps && !car->work && !car->advised && clock_steady_ms() >= car->arrives_at_ms)
        car_roam(car, plan->place(plan->random));
    client_call(&car->driver, CALL_location, NULL, car_fix(car), car_on_reported, car);
}

/* A driver who is in the middle of a trip may not change vehicle, but must still finish it. */
static void car_on_shift(const struct fetch_result *reply, void *context)
{
    struct car *car = context;
    car->on_shift = reply_is_success(reply) || reply->status == 409;
    timer_start(car->report_timer, car->on_shift ? 0 : car->fleet->plan.report_ms);
}

static void car_on_report_due(evutil_socket_t unused, short events, void *context)
{
    struct car *car = context;
    int64_t silent_ms = car->silent_until_ms - clock_steady_ms();
    if (!car->on_shift)
        client_call(&car->driver, CALL_shift, NULL,
                    json_pack("{s:b, s:o}", "online", true, "vehicle", car_vehicle(car)),
                    car_on_shift, car);
    else if (silent_ms > 0)
        timer_start(car->report_timer, silent_ms);
    else
        car_report(car);
}

static void car_start(struct fleet *fleet, size_t index)
{
    const struct fleet_plan *plan = &fleet->plan;
    struct car *car = &fleet->cars[index];
    *car = (struct car){ fleet, { .role = ROLE_DRIVER }, path_new(plan->place(plan->random)) };
    g_snprintf(car->driver.id, sizeof car->driver.id, "%s-driver-%zu", plan->name, index + 1);
    car->step_timer = evtimer_new(loop_base(), driver_on_step_due, car);
    car->report_timer = evtimer_new(loop_base(), car_on_report_due, car);
    timer_start(car->report_timer,
                (int64_t)(index * MAX(plan->report_ms / plan->size, STAGGER_MIN_MS)));
}

struct fleet *fleet_start(const struct fleet_plan *plan)
{
    struct fleet *fleet = g_new(struct fleet, 1);
    *fleet = (struct fleet){ *plan, .cars = g_new(struct car, plan->size), INT64_MAX };
    for (size_t i = 0; i < plan->size; i++)
        car_start(fleet, i);
    return fleet;
}

const struct fleet_counts *fleet_counts(const struct fleet *fleet)
{
    return &fleet->counts;
}

void fleet_close_at(struct fleet *fleet, int64_t steady_ms)
{
    fleet->closes_at_ms = steady_ms;
}

void fleet_sign_off(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->plan.size; i++) {
        struct fetch_result reply = client_await(&fleet->cars[i].driver, CALL_shift, NULL,
                                                 json_pack("{s:b}", "online", false));
        json_decref(reply.body);
        if (!reply_is_success(&reply))
            return;
    }
}
