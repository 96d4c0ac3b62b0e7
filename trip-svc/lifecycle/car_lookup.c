/* Gathers look-ups, so that a batch of steps costs geo-svc one call. */
#include "lifecycle/car_lookup.h"

#include "api/json.h"
#include "io/process/loop.h"
#include "routes.h"

enum { LOOKUPS_MAX = 256 };

struct lookup {
    GList link;
    struct request *request;
    car_step then;
};

static GQueue waiting;

static struct next lookups_on_positions(struct request *batch, int status, json_t *answer)
{
    bool is_whole = json_is_false(json_object_get(answer, "partial"));
    for (GList *link; (link = g_queue_pop_head_link(batch->state));) {
        const struct lookup *lookup = link->data;
        struct request *request = lookup->request;
        json_t *car = json_object_get(json_object_get(answer, "positions"), request->caller.id);
        json_t *evidence = json_pack("{s:O*, s:o*}", "car", car, "car_unknown",
                                     car || is_whole ? NULL : json_true());
        lookup->then(request, json_keep(&request->arena, evidence));
    }
    return reply_empty(batch);
}

static struct next lookups_on_failure(struct request *batch, enum problem problem)
{
    return lookups_on_positions(batch, 0, NULL);
}

static void lookups_send(evutil_socket_t unused, short events, void *context)
{
    while (waiting.length > 0) {
        struct request *batch = request_new();
        GQueue *lookups = batch->state = ARENA_NEW(&batch->arena, GQueue, 1);
        json_t *drivers = json_array();
        while (waiting.length > 0 && lookups->length < LOOKUPS_MAX) {
            struct lookup *lookup = g_queue_pop_head_link(&waiting)->data;
            g_queue_push_tail_link(lookups, &lookup->link);
            json_array_append_new(drivers, json_string(lookup->request->caller.id));
        }
        batch->urgent = true;
        batch->on_failure = lookups_on_failure;
        await_peer(batch, geo_svc, "/internal/positions", json_pack("{s:o}", "drivers", drivers),
                   lookups_on_positions);
    }
}

struct next await_car(struct request *request, car_step then)
{
    struct lookup *lookup = ARENA_NEW(&request->arena, struct lookup, 1);
    *lookup = (struct lookup){ { lookup }, request, then };
    if (waiting.length == 0)
        timer_once(0, lookups_send, NULL);
    g_queue_push_tail_link(&waiting, &lookup->link);
    return request_wait(request);
}
