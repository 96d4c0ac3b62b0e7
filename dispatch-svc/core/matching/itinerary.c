/* Tries a trip's pickup and drop-off at every pair of positions in a car's list of stops. The
 * existing stops keep their order. */
#include "core/matching/itinerary.h"

enum { POINTS_MAX = STOPS_MAX + 1, NO_PICKUP = -1, LATENESS_WEIGHT = 20 };

/* Pickups that are at most this long a drive apart are at one door, and board together. */
static const double one_door_s = 5;

/* The working state for one car and one trip. Points are numbered in this order: the car's existing
 * stops, the new pickup, the new drop-off, and the car's own position. */
struct insertion_search {
    const struct new_trip *new_trip;
    size_t existing, pickup, dropoff, origin;
    struct stop points[POINTS_MAX];
    int pickups[POINTS_MAX];                /* each drop-off's pickup, or NO_PICKUP */
    double legs_s[POINTS_MAX * POINTS_MAX]; /* a cache; negative until looked up */
    int64_t
        load_limits[POINTS_MAX]; /* what existing trips allow on the way to each existing stop */
    int64_t new_load_limit, aboard;
    double start_s, spare_s; /* the spare time is in case the driver answers late */
    double old_times_s[POINTS_MAX], old_ends_s; /* without the new trip */
};

/* Where a simulated drive through the points has got to. */
struct drive {
    size_t at;
    double reached_s, now_s; /* when the car got there, and when it leaves */
    int64_t aboard;
    int64_t load_limit; /* what the existing trips that are aboard allow */
    bool carries_new;
};

static double new_trip_leg_s(const struct new_trip *new_trip, struct place from, struct place to)
{
    return new_trip->travel->time_s(new_trip->travel, from, to) * new_trip->travel_factor;
}

static double search_leg_s(struct insertion_search *search, size_t from, size_t to)
{
    double *leg_s = &search->legs_s[from * (search->origin + 1) + to];
    if (*leg_s < 0)
        *leg_s =
            new_trip_leg_s(search->new_trip, search->points[from].place, search->points[to].place);
    return *leg_s;
}

/* Returns when the car sets off for the point, as far as those who wait there are concerned. */
static double drive_leave_s(struct insertion_search *search, const struct drive *drive,
                            size_t point)
{
    bool is_one_door =
        search->points[point].load > 0 &&
        search_leg_s(search, drive->at, point) <= one_door_s * search->new_trip->travel_factor;
    return is_one_door ? drive->reached_s : drive->now_s;
}

static void drive_to(struct insertion_search *search, struct drive *drive, size_t point,
                     double *times_s)
{
    const struct stop *stop = &search->points[point];
    times_s[point] =
        fmax(drive_leave_s(search, drive, point) + search_leg_s(search, drive->at, point),
             stop->ready_s);
    drive->at = point;
    drive->reached_s = times_s[point];
    drive->now_s = times_s[point] + (stop->load > 0 ? search->new_trip->boarding_s : 0);
    drive->aboard += stop->load;
    if (point < search->existing)
        drive->load_limit = search->load_limits[point + 1];
    else
        drive->carries_new = point == search->pickup;
}

/* A ride's time counts from when its rider is aboard. */
static double search_ride_s(const struct insertion_search *search, size_t point,
                            const double *times_s)
{
    int pickup = search->pickups[point];
    return pickup == NO_PICKUP ? 0
                               : times_s[point] - times_s[pickup] - search->new_trip->boarding_s;
}

/* Drives to the point, and returns whether the capacity and that stop's promises hold. */
static bool drive_to_and_check(struct insertion_search *search, struct drive *drive, size_t point,
                               double *times_s)
{
    const double rounding_s = 1e-6;
    const struct stop *stop = &search->points[point];
    drive_to(search, drive, point, times_s);
    return drive->aboard <= drive->load_limit &&
           (!drive->carries_new || drive->aboard <= search->new_load_limit) &&
           times_s[point] <= stop->due_s + rounding_s &&
           search_ride_s(search, point, times_s) <= stop->ride_s + rounding_s;
}

static struct drive search_start_drive(const struct insertion_search *search)
{
    return (struct drive){ search->origin, search->start_s, search->start_s, search->aboard,
                           search->load_limits[0] };
}

/* Finds each drop-off's pickup. A drop-off without one is somebody who is already aboard. */
static void search_pair_stops(struct insertion_search *search)
{
    for (size_t i = 0; i <= search->dropoff; i++) {
        const struct stop *stop = &search->points[i];
        search->pickups[i] = NO_PICKUP;
        for (size_t j = 0; j < i && stop->load < 0; j++)
            if (strcmp(search->points[j].trip_id, stop->trip_id) == 0)
                search->pickups[i] = (int)j;
        search->aboard -= stop->load;
    }
}

/* No trip is ever carried with more than its own limit, as trips.stops_fit() requires. */
static void search_set_load_limits(struct insertion_search *search, const struct car *car)
{
    for (size_t i = 0; i <= search->existing; i++)
        search->load_limits[i] = INT64_MAX;
    for (size_t last = 0; last < search->existing; last++) {
        const struct stop *stop = &search->points[last];
        for (size_t i = search->pickups[last] + 1; stop->load < 0 && i <= last; i++)
            search->load_limits[i] = MIN(search->load_limits[i], stop->load_max ?: car->capacity);
    }
    search->new_load_limit = search->new_trip->dropoff.load_max ?: car->capacity;
}

static void search_init(struct insertion_search *search, const struct car *car,
                        const struct new_trip *new_trip)
{
    size_t existing = car->stops.count;
    search->new_trip = new_trip;
    search->existing = search->pickup = existing;
    search->dropoff = existing + 1;
    search->origin = existing + 2;
    search->aboard = 0;
    search->start_s = fmax(car->lead_s, new_trip->answer_s);
    search->spare_s = search->start_s - car->lead_s;

    memcpy(search->points, car->stops.items, existing * sizeof(struct stop));
    search->points[search->pickup] = new_trip->pickup;
    search->points[search->dropoff] = new_trip->dropoff;
    search->points[search->origin].place = car->place;
    for (size_t i = 0; i < (existing + 3) * (existing + 3); i++)
        search->legs_s[i] = -1;
    search_pair_stops(search);
    search_set_load_limits(search, car);
}

static bool search_existing_fits(const struct insertion_search *search)
{
    int64_t aboard = search->aboard;
    for (size_t i = 0; i < search->existing; aboard += search->points[i++].load)
        if (aboard > search->load_limits[i])
            return false;
    return true;
}

/* Drives the list without the new trip, and relaxes each promise that is already broken to the time
 * that is now possible. */
static void search_drive_existing(struct insertion_search *search)
{
    struct drive drive = search_start_drive(search);
    for (size_t i = 0; i < search->existing; i++) {
        struct stop *stop = &search->points[i];
        drive_to(search, &drive, i, search->old_times_s);
        stop->due_s = fmax(stop->due_s, search->old_times_s[i]);
        stop->ride_s = fmax(stop->ride_s, search_ride_s(search, i, search->old_times_s));
    }
    search->old_ends_s = drive.now_s;
}

/* Drives to the new drop-off, and then through the existing stops from `next` on. Returns when the
 * list ends, or INFINITY if that breaks the capacity or a promise. */
static double search_finish_s(struct insertion_search *search, struct drive drive, size_t next,
                              double *times_s)
{
    bool kept = drive_to_and_check(search, &drive, search->dropoff, times_s);
    for (; kept && next < search->existing; next++)
        kept = drive_to_and_check(search, &drive, next, times_s);
    return kept ? drive.now_s : INFINITY;
}

/* Returns what the new times cost the riders who were in the list already. */
static double search_harm_s(const struct insertion_search *search, const double *times_s)
{
    const struct new_trip *new_trip = search->new_trip;
    double harm_s = 0;
    for (size_t i = 0; i < search->existing; i++) {
        double weight = search->points[i].load > 0 ? new_trip->wait_weight - new_trip->delay_weight
                                                   : new_trip->delay_weight;
        harm_s += weight * (times_s[i] - search->old_times_s[i]);
    }
    return harm_s;
}

/* The trip's own boarding and direct route cost nothing, so that a long trip is as welcome as a
 * short one. */
static double search_cost_s(struct insertion_search *search, const struct insertion *insertion,
                            const double *times_s)
{
    const struct new_trip *new_trip = search->new_trip;
    double direct_s = search_leg_s(search, search->pickup, search->dropoff);
    double wait_s = fmax(0, insertion->arrival_s - fmax(0, new_trip->pickup.ready_s));
    double detour_s = search_ride_s(search, search->dropoff, times_s) - direct_s;
    return new_trip->wait_weight * wait_s +
           (1 - new_trip->wait_weight) * (insertion->added_s - new_trip->boarding_s - direct_s) +
           new_trip->delay_weight * detour_s + search_harm_s(search, times_s);
}

/* Puts the pickup after the `first` existing stops, tries the drop-off at every later position, and
 * updates `best`. Of equal places the last is taken, so that nobody at one door jumps the queue. */
static void search_try_dropoffs(struct insertion_search *search, struct drive drive, size_t first,
                                double *times_s, struct insertion *best)
{
    double leave_s = drive_leave_s(search, &drive, search->pickup) - search->spare_s;
    struct insertion tried = { first, .notice_s = first > 0 ? leave_s : 0 };
    tried.arrival_s = leave_s + search_leg_s(search, drive.at, search->pickup);
    bool kept = drive_to_and_check(search, &drive, search->pickup, times_s);
    for (size_t next = first; kept; next++) {
        tried.dropoff_index = next + 1;
        tried.ends_s = search_finish_s(search, drive, next, times_s);
        tried.added_s = tried.ends_s - search->old_ends_s;
        tried.cost_s = isfinite(tried.ends_s) ? search_cost_s(search, &tried, times_s) : INFINITY;
        if (tried.cost_s <= best->cost_s)
            *best = tried;
        kept = next < search->existing && drive_to_and_check(search, &drive, next, times_s);
    }
}

bool itinerary_insert(const struct car *car, const struct new_trip *new_trip,
                      struct insertion *insertion)
{
    if (car->stops.count + 2 > STOPS_MAX)
        return false;
    struct insertion_search search;
    search_init(&search, car, new_trip);
    if (!search_existing_fits(&search) ||
        search.start_s + search_leg_s(&search, search.origin, search.pickup) >
            new_trip->pickup.due_s)
        return false;
    search_drive_existing(&search);

    insertion->cost_s = INFINITY;
    double times_s[POINTS_MAX] = { 0 };
    struct drive drive = search_start_drive(&search);
    for (size_t first = 0; first <= search.existing && drive.reached_s <= new_trip->pickup.due_s;
         first++) {
        search_try_dropoffs(&search, drive, first, times_s, insertion);
        if (first < search.existing)
            drive_to(&search, &drive, first, times_s);
    }
    return insertion->cost_s < INFINITY;
}

static double new_trip_lateness_s(const struct new_trip *new_trip, double arrival_s)
{
    double late_s = fmax(0, arrival_s - new_trip->pickup.due_s);
    if (isfinite(new_trip->dropoff.due_s))
        late_s +=
            fmax(0, fmax(arrival_s, new_trip->pickup.ready_s) + new_trip->boarding_s -
                        new_trip->dropoff.due_s +
                        new_trip_leg_s(new_trip, new_trip->pickup.place, new_trip->dropoff.place));
    return late_s;
}

struct insertion itinerary_append(const struct car *car, const struct new_trip *new_trip)
{
    const struct stop *stops = car->stops.items;
    size_t count = car->stops.count;
    struct place last = car->place;
    double free_s = car->lead_s;
    for (size_t i = 0; i < count; last = stops[i++].place)
        free_s = fmax(free_s + new_trip_leg_s(new_trip, last, stops[i].place), stops[i].ready_s);
    double drive_s = new_trip_leg_s(new_trip, last, new_trip->pickup.place);
    double arrival_s = free_s + drive_s;
    return (struct insertion){
        count,
        count + 1,
        arrival_s,
        arrival_s + LATENESS_WEIGHT * new_trip_lateness_s(new_trip, arrival_s),
        .notice_s = count > 0 ? free_s : 0,
        .added_s = drive_s + new_trip->boarding_s + new_trip->duration_s,
        .ends_s =
            fmax(arrival_s, new_trip->pickup.ready_s) + new_trip->boarding_s + new_trip->duration_s,
    };
}
