/* Plays the drivers' apps. They report their positions, accept each offer at once, and take the
 * trip's next step every --step-s. */
#include "city/drivers.h"

#include "api/json.h"
#include "base/clock.h"
#include "city/calls.h"
#include "city/riders.h"
#include "city/settings.h"
#include "client/requests.h"
#include "crowd.h"

struct driver {
    char *headers;
    char *last_offer;         /* remembered because a report's reply may show it again */
    const struct point *stop; /* the pickup or drop-off that they are at, or NULL */
};

/* An offer, from its acceptance to the end of its trip. */
struct work {
    struct driver *driver;
    enum call_kind step;
    struct point pickup, dropoff;
    char trip_id[];
};

static struct driver *drivers;
static int64_t busy, cut_off;

static void work_on_reply(void *context, const char *body);
static void driver_on_news(void *context, const char *text);

static void driver_report_from(struct driver *driver, struct point point, int64_t due_us)
{
    GString *request = g_string_sized_new(500);
    report_append(request, driver->headers, point);
    calls_place((struct call){ CALL_REPORT, due_us, request, driver, driver_on_news });
}

/* A step is refused when the driver's position contradicts it, so they go there first. */
static void driver_go_to(struct driver *driver, const struct point *stop)
{
    driver->stop = stop;
    driver_report_from(driver, *stop, clock_steady_us());
}

static void work_step(struct work *work, const char *path, int64_t due_us)
{
    calls_place((struct call){ work->step, due_us, post_format(path, work->driver->headers, NULL),
                               work, work_on_reply });
}

static void work_on_reply(void *context, const char *body)
{
    static const char *const actions[] = {
        [CALL_ARRIVE] = "arrive", [CALL_START] = "start", [CALL_COMPLETE] = "complete"
    };
    struct work *work = context;
    if (!body || work->step == CALL_COMPLETE) {
        busy--;
        if (work->driver->stop == &work->pickup || work->driver->stop == &work->dropoff)
            work->driver->stop = NULL;
        g_free(work);
        return;
    }
    if (work->step != CALL_ARRIVE)
        driver_go_to(work->driver, work->step == CALL_ACCEPT ? &work->pickup : &work->dropoff);
    g_autofree char *path =
        g_strdup_printf("/v1/trips/%s/%s", work->trip_id, actions[++work->step]);
    work_step(work, path, clock_steady_us() + (int64_t)(settings.step_s * G_USEC_PER_SEC));
}

static void driver_accept(struct driver *driver, const json_t *offer)
{
    const char *offer_id = json_get_text(offer, "id"), *trip_id = json_get_text(offer, "trip_id");
    g_free(driver->last_offer);
    driver->last_offer = g_strdup(offer_id);
    rider_note_offer(trip_id, driver - drivers < settings.streams);

    struct work *work = g_malloc(sizeof *work + strlen(trip_id) + 1);
    *work = (struct work){ driver, CALL_ACCEPT, json_get_point(offer, "pickup"),
                           json_get_point(offer, "dropoff") };
    stpcpy(work->trip_id, trip_id);
    busy++;
    g_autofree char *path = g_strdup_printf("/v1/offers/%s/accept", offer_id);
    work_step(work, path, clock_steady_us());
}

/* A report's reply and a stream's event list offers in the same way. Few have any, so a quick
 * search spares parsing the rest. */
static void driver_on_news(void *context, const char *text)
{
    struct driver *driver = context;
    if (!text || !strstr(text, "\"trip_id\""))
        return;
    json_auto_t *news = json_loads(text, 0, NULL);
    const json_t *offer = json_array_get(json_object_get(news, "offers"), 0);
    if (offer && g_strcmp0(json_get_text(offer, "id"), driver->last_offer) != 0)
        driver_accept(driver, offer);
}

static void driver_on_cut_off(void *context, const char *body)
{
    cut_off++;
}

void drivers_open(void)
{
    drivers = g_new0(struct driver, settings.drivers);
    for (int64_t i = 0; i < settings.drivers; i++)
        drivers[i].headers = driver_headers_format(i);
}

void driver_report(int64_t number, int64_t due_us)
{
    int64_t report = settings.first + number;
    struct driver *driver = &drivers[report % settings.drivers];
    driver_report_from(driver,
                       driver->stop ? *driver->stop
                                    : crowd_position(driver - drivers, report / settings.drivers),
                       due_us);
}

void driver_listen(int64_t number, int64_t due_us)
{
    struct driver *driver = &drivers[number];
    calls_place((struct call){ CALL_DRIVER_STREAM, due_us,
                               get_format("/v1/drivers/me/stream", driver->headers), driver,
                               driver_on_cut_off, driver_on_news });
}

int64_t drivers_busy(void)
{
    return busy;
}

int64_t drivers_cut_off(void)
{
    return cut_off;
}
