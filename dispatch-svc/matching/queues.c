/* Serves the trips that start at an airport or a taxi rank. There the next driver in the zone's
 * queue gets the trip, however near another car may be. */
#include "matching/queues.h"

#include "core/matching/candidates.h"

/* Plans are read for this many drivers beyond one for each trip, in case some are passed over. */
enum { SPARE_DRIVERS = 200 };

static bool trip_is_served_by(const struct waiting_trip *trip, const json_t *question)
{
    return !trip->holder && g_strcmp0(trip->queue, json_get_text(question, "zone")) == 0 &&
           strcmp(trip->city, json_get_text(question, "id")) == 0;
}

json_t *queues_questions(const struct round_input *input)
{
    json_t *questions = json_keep(input->arena, json_array());
    for (size_t i = 0; i < input->trips->len; i++) {
        const struct waiting_trip *trip = round_input_trip(input, i);
        bool is_new = trip->queue && !trip->holder;
        for (size_t j = 0; is_new && j < json_array_size(questions); j++)
            is_new = !trip_is_served_by(trip, json_array_get(questions, j));
        if (is_new)
            json_array_append_new(questions,
                                  json_pack("{s:s, s:s}", "id", trip->city, "zone", trip->queue));
    }
    return questions;
}

static struct car *driver_car(struct round_input *input, const json_t *driver)
{
    return round_input_car(input, json_get_text(driver, "id"), driver);
}

void queue_note_drivers(struct round_input *input, json_t *question, const json_t *drivers)
{
    json_object_set(question, "drivers", (json_t *)drivers);
    for (size_t i = 0; i < MIN(json_array_size(drivers), input->trips->len + SPARE_DRIVERS); i++)
        driver_car(input, json_array_get(drivers, i));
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

/* A driver who is going home another way, or must leave for a booking, is passed over and keeps
 * their place. That goes by the estimate, as no other travel time is known yet. */
static bool trip_suits_driver(const struct waiting_trip *trip, struct round_input *input,
                              const struct queued_driver *queued)
{
    if (!vehicle_meets(&queued->vehicle, &trip->needs) ||
        waiting_trip_excludes(trip, json_get_text(queued->driver, "id")))
        return false;
    const struct car *car = driver_car(input, queued->driver);
    struct new_trip new_trip = waiting_trip_promises(trip, &estimated_travel);
    struct insertion insertion = itinerary_append(car, &new_trip);
    return car->stops.count == 0 &&
           waiting_trip_is_wanted(trip, car, &insertion, &estimated_travel);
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
        if (found[i].car->stops.count > 0)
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
    while (place < queue->len && !trip_suits_driver(trip, input, &queued[place]))
        place++;
    if (place == queue->len)
        return;
    struct car *car = driver_car(input, queued[place].driver);
    trip->candidates = trip_candidates_with(trip, car, input->arena);
    /* A trip that may still join another car leaves the driver in the queue for the next trip
     * too. */
    if (trip->candidates.count == 1 && waiting_trip_queue_slack_s(trip, car) <= 0)
        g_array_remove_index(queue, place);
}

void queue_serve(struct round_input *input, const json_t *question)
{
    g_autoptr(GArray) queue = queue_read(json_object_get(question, "drivers"), input->arena);
    for (size_t i = 0; i < input->trips->len; i++)
        if (trip_is_served_by(round_input_trip(input, i), question))
            trip_take_from_queue(round_input_trip(input, i), input, queue);
}
