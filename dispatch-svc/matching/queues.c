/* Serves the trips that start at an airport or a taxi rank. There the next driver in the zone's
 * queue gets the trip, however near another car may be. */
#include "matching/queues.h"

json_t *queues_next_question(const struct round_input *input)
{
    for (size_t i = 0; i < input->trips->len; i++) {
        const struct waiting_trip *trip = round_input_trip(input, i);
        if (trip->queue)
            return json_pack("{s:s, s:s}", "id", trip->city, "zone", trip->queue);
    }
    return NULL;
}

/* A driver in a queue who has not been given a trip in this round. */
struct queued_driver {
    const json_t *driver;
    struct vehicle vehicle;
};

static GArray *queue_read(const json_t *drivers, struct arena *arena)
{
    GArray *queue = g_array_new(false, false, sizeof(struct queued_driver));
    for (size_t i = 0; i < json_array_size(drivers); i++) {
        struct queued_driver queued = { json_array_get(drivers, i) };
        if (!schema_read(&vehicle_schema, json_object_get(queued.driver, "vehicle"), SCHEMA_LENIENT,
                         arena, &queued.vehicle))
            g_array_append_val(queue, queued);
    }
    return queue;
}

static bool trip_accepts_driver(const struct waiting_trip *trip, const struct queued_driver *queued)
{
    return vehicle_meets(&queued->vehicle, &trip->needs) &&
           !waiting_trip_excludes(trip, json_get_text(queued->driver, "id"));
}

/* Returns the trip's new candidates: the car from the queue, and after it only the cars with stops
 * that a shared trip could join. */
static struct list trip_candidates_with(const struct waiting_trip *trip, struct car *called,
                                        struct arena *arena)
{
    const struct candidate *found = trip->candidates.items;
    struct candidate *kept = ARENA_NEW(arena, struct candidate, 1 + trip->candidates.count);
    size_t count = 0;
    kept[count++] =
        (struct candidate){ called, point_distance_m(called->place.point, trip->pickup.point),
                            .is_queued = true };
    for (size_t i = 0; i < trip->candidates.count && trip->product != PRODUCT_RIDE; i++)
        if (((const struct round_car *)found[i].car)->has_stops && found[i].car != called)
            kept[count++] = found[i];
    return (struct list){ kept, count };
}

/* Gives the trip the first suitable driver in the queue. If there is none, the trip keeps its
 * ordinary candidates. A booked ride or an order that is not yet due does not use up the driver's
 * turn. */
static void trip_take_from_queue(struct waiting_trip *trip, struct round_input *input,
                                 GArray *queue)
{
    const struct queued_driver *queued = (const struct queued_driver *)queue->data;
    unsigned place = 0;
    while (place < queue->len && !trip_accepts_driver(trip, &queued[place]))
        place++;
    if (place == queue->len)
        return;
    struct car *car = &round_input_car(input, queued[place].driver)->car;
    trip->candidates = trip_candidates_with(trip, car, input->arena);
    /* A trip that may still join another car leaves the driver in the queue for the next trip
     * too. */
    if (trip->candidates.count == 1 && waiting_trip_is_due_for(trip, car))
        g_array_remove_index(queue, place);
}

void queues_serve(struct round_input *input, const json_t *asked, const json_t *drivers)
{
    g_autoptr(GArray) queue = queue_read(drivers, input->arena);
    for (size_t i = 0; i < input->trips->len; i++) {
        struct waiting_trip *trip = round_input_trip(input, i);
        if (g_strcmp0(trip->queue, json_get_text(asked, "zone")) != 0 ||
            strcmp(trip->city, json_get_text(asked, "id")) != 0)
            continue;
        trip_take_from_queue(trip, input, queue);
        trip->queue = NULL;
    }
}
