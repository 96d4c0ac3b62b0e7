/* A driver's calls, one at a time: answer an offer or take a step, and then read the stops anew. */
#include "api/json.h"
#include "base/clock.h"
#include "fleet/car.h"
#include "fleet/rider.h"

bool driver_chance(const struct car *car, double chance)
{
    return g_rand_double(car->fleet->plan.random) < chance;
}

static void driver_call(struct car *car, enum call call, const char *subject, json_t *body,
                        client_callback *done)
{
    car->calling = true;
    client_call(&car->driver, call, subject, body, done, car);
}

static bool members_equal(const json_t *one, const json_t *other, const char *key)
{
    return g_strcmp0(json_get_text(one, key), json_get_text(other, key)) == 0;
}

/* A step that was refused is not tried again at once. */
static void driver_start_afresh(struct car *car)
{
    car->advised = false;
    event_del(car->step_timer);
    car_stop(car);
    if (!car->work)
        return;
    int64_t due_ms = duty_begin(car);
    timer_start(car->step_timer, MAX(due_ms, car->refused ? car->fleet->plan.report_ms : 0));
}

/* A car keeps going if its first stop is the same. Work that cannot be read counts as none: if
 * there is some, the next report says so. */
static void driver_on_work(const struct fetch_result *reply, void *context)
{
    struct car *car = context;
    const json_t *was = work_first_trip(car->work), *is = work_first_trip(reply->body);
    bool goes_on =
        !car->stepped && members_equal(was, is, "id") && members_equal(was, is, "status");
    car->fleet->counts.busy += (is != NULL) - (was != NULL);
    json_decref(car->work);
    car->work = is ? json_incref(reply->body) : NULL;
    if (!goes_on)
        driver_start_afresh(car);
    else if (car->work && !evtimer_pending(car->step_timer, NULL))
        timer_start(car->step_timer, 0); /* it fell due during the calls */
    car->calling = car->stepped = car->refused = false;
}

static void driver_read_work(struct car *car)
{
    driver_call(car, CALL_work, NULL, NULL, driver_on_work);
}

static void driver_on_stepped(const struct fetch_result *reply, void *context)
{
    struct car *car = context;
    car->stepped = true;
    car->refused = !reply_is_success(reply);
    driver_read_work(car);
}

static void driver_on_located(const struct fetch_result *reply, void *context)
{
    struct car *car = context;
    const char *trip_id = json_get_text(work_first_trip(car->work), "id");
    const char *code = car->next_step == CALL_complete ? rider_code(trip_id) : NULL;
    driver_call(car, car->next_step, trip_id, json_pack("{s:s*}", "code", code), driver_on_stepped);
}

/* A step is checked against the car's position, and a car that is sped up outruns its reports. */
static void driver_step(struct car *car)
{
    driver_call(car, CALL_location, NULL, car_fix(car), driver_on_located);
}

void driver_on_step_due(evutil_socket_t unused, short events, void *context)
{
    struct car *car = context;
    int64_t silent_ms = car->silent_until_ms - clock_steady_ms();
    if (silent_ms > 0)
        timer_start(car->step_timer, silent_ms);
    else if (!car->calling)
        driver_step(car);
}

static void driver_on_answered(const struct fetch_result *reply, void *car)
{
    driver_read_work(car);
}

/* Only a simulated diner will tell a simulated courier the code. */
static bool offer_is_beyond_us(const json_t *offer)
{
    return g_strcmp0(json_get_text(offer, "product"), products[PRODUCT_DELIVERY]) == 0 &&
           !rider_code(json_get_text(offer, "trip_id"));
}

static void driver_answer(struct car *car, const json_t *offer)
{
    struct fleet *fleet = car->fleet;
    g_free(car->last_offer);
    car->last_offer = g_strdup(json_get_text(offer, "id"));
    fleet->counts.offers++;
    if (driver_chance(car, fleet->plan.habits.ignore)) {
        fleet->counts.ignored++;
        return;
    }
    bool declines = offer_is_beyond_us(offer) || driver_chance(car, fleet->plan.habits.decline);
    fleet->counts.declined += declines;
    driver_call(car, declines ? CALL_decline : CALL_accept, car->last_offer, NULL,
                driver_on_answered);
}

static bool stops_equal(const json_t *one, const json_t *other)
{
    bool equal = json_array_size(one) == json_array_size(other);
    for (size_t i = 0; equal && i < json_array_size(one); i++)
        equal = members_equal(json_array_get(one, i), json_array_get(other, i), "trip_id") &&
                members_equal(json_array_get(one, i), json_array_get(other, i), "kind");
    return equal;
}

/* A report's reply may lag behind the truth, so on any difference the driver asks. */
void driver_read_news(struct car *car, const json_t *news)
{
    const json_t *offers = json_object_get(news, "offers");
    for (size_t i = 0; i < json_array_size(offers); i++)
        rider_note_offer(json_array_get(offers, i));
    if (car->calling || clock_steady_ms() < car->silent_until_ms)
        return;

    const json_t *offer = json_array_get(offers, 0);
    if (!stops_equal(json_object_get(car->work, "stops"), json_object_get(news, "stops")))
        driver_read_work(car);
    else if (offer && g_strcmp0(json_get_text(offer, "id"), car->last_offer) != 0)
        driver_answer(car, offer);
}
