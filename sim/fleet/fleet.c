/* Brings each car's driver online, and then reports its location on the link. */
#include "fleet/fleet.h"

#include "api/json.h"
#include "base/clock.h"
#include "fleet/driver.h"

/* Cars come online at least this far apart, since each is a write to the database. */
enum { STAGGER_MIN_MS = 4 };

/* The cars take these vehicles in turn. */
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

static void car_follow_advice(struct car *car)
{
    bool advised = json_is_object(json_object_get(car->pushed, "advice"));
    struct point goal = json_get_point(car->pushed, "advice");
    if (advised && (!car->advised || point_distance_m(goal, car->goal) > 1)) {
        car->fleet->counts.advices++;
        car_roam(car, goal);
    } else if (!advised && car->advised) {
        car_stop(car);
    }
    car->advised = advised;
    car->goal = goal;
}

static void car_consider_pushed(struct car *car)
{
    if (!car->work)
        car_follow_advice(car);
    driver_consider_pushed(car);
}

static void car_on_pushed(json_t *work, void *context)
{
    struct car *car = context;
    json_decref(car->pushed);
    car->pushed = json_incref(work);
    car->has_news = true;
    car_consider_pushed(car);
}

static void car_on_first_reported(const struct fetch_result *reply, void *context)
{
    struct car *car = context;
    if (car->on_road || !reply_is_success(reply))
        return;
    car->on_road = true;
    car->fleet->counts.on_road++;
}

/* The pushed work is looked at again each time, since nothing is pushed twice: the driver may have
 * been silent when it came, or have failed to act on it. */
static void car_report(struct car *car)
{
    const struct fleet_config *config = &car->fleet->config;
    if (config->cruise_mps && !car->work && !car->advised && !car->search &&
        clock_steady_ms() >= car->arrives_at_ms)
        car_roam(car, config->place(config->random));
    timer_start(car->report_timer, config->report_ms);
    phone_report(car->phone, car_fix(car));
    if (!car->on_road)
        phone_sync(car->phone, car_on_first_reported, car);
    car_consider_pushed(car);
}

/* A driver who is in the middle of a trip may not change vehicle, but must still finish it. */
static void car_on_shift(const struct fetch_result *reply, void *context)
{
    struct car *car = context;
    if (reply_is_success(reply) || reply->status == 409)
        car->phone = phone_start(&car->driver, car_on_pushed, car);
    timer_start(car->report_timer, car->fleet->config.report_ms);
}

static void car_on_report_due(evutil_socket_t unused, short events, void *context)
{
    struct car *car = context;
    int64_t silent_ms = car->silent_until_ms - clock_steady_ms();
    if (!car->phone)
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
    const struct fleet_config *config = &fleet->config;
    struct car *car = &fleet->cars[index];
    *car = (struct car){ fleet, { .role = ROLE_DRIVER }, path_new(config->place(config->random)) };
    g_snprintf(car->driver.id, sizeof car->driver.id, "%s-driver-%zu", config->name, index + 1);
    car->step_timer = evtimer_new(loop_base(), driver_on_step_due, car);
    car->report_timer = evtimer_new(loop_base(), car_on_report_due, car);
    timer_start(car->report_timer,
                (int64_t)(index * MAX(config->report_ms / config->size, STAGGER_MIN_MS)));
}

struct fleet *fleet_start(const struct fleet_config *config)
{
    struct fleet *fleet = g_new(struct fleet, 1);
    *fleet = (struct fleet){ *config, .cars = g_new(struct car, config->size), INT64_MAX };
    for (size_t i = 0; i < config->size; i++)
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

void fleet_go_offline(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->config.size; i++) {
        struct fetch_result reply = client_await(&fleet->cars[i].driver, CALL_shift, NULL,
                                                 json_pack("{s:b}", "online", false));
        json_decref(reply.body);
        if (!reply_is_success(&reply))
            return;
    }
}
