/* Tries a trip's two stops at every pair of places in a list. */
#include "core/matching/itinerary.h"

enum { POINTS_MAX = STOPS_MAX + 1, NO_PICKUP = -1, LATENESS_WEIGHT = 20 };

/* Points are numbered: the car's stops, the new pickup and drop-off, and then the car itself. */
struct trial {
    const struct errand *errand;
    size_t held, pickup, dropoff, origin;
    struct stop points[POINTS_MAX];
    int pickups[POINTS_MAX];                /* of each drop-off */
    double legs_s[POINTS_MAX * POINTS_MAX]; /* below 0 until asked for */
    int64_t capacity, aboard;
    double start_s;
};

/* A drive through some of the points. */
struct drive {
    size_t at;
    double now_s;
    int64_t aboard;
};

static double errand_leg_s(const struct errand *errand, struct place from, struct place to)
{
    return errand->roads->time_s(errand->roads, from, to) * errand->travel_factor;
}

static double trial_leg_s(struct trial *trial, size_t from, size_t to)
{
    double *leg_s = &trial->legs_s[from * (trial->origin + 1) + to];
    if (*leg_s < 0)
        *leg_s = errand_leg_s(trial->errand, trial->points[from].place, trial->points[to].place);
    return *leg_s;
}

static void drive_to(struct trial *trial, struct drive *drive, size_t point, double *times_s)
{
    const struct stop *stop = &trial->points[point];
    times_s[point] = fmax(drive->now_s + trial_leg_s(trial, drive->at, point), stop->ready_s);
    *drive = (struct drive){ point, times_s[point], drive->aboard + stop->load };
}

static double trial_ride_s(const struct trial *trial, size_t point, const double *times_s)
{
    int pickup = trial->pickups[point];
    return pickup == NO_PICKUP ? 0 : times_s[point] - times_s[pickup];
}

/* Returns whether all is still well. */
static bool drive_on(struct trial *trial, struct drive *drive, size_t point, double *times_s)
{
    const double rounding_s = 1e-6;
    const struct stop *stop = &trial->points[point];
    drive_to(trial, drive, point, times_s);
    return drive->aboard <= trial->capacity && drive->now_s <= stop->due_s + rounding_s &&
           trial_ride_s(trial, point, times_s) <= stop->ride_s + rounding_s;
}

static struct drive trial_set_off(const struct trial *trial)
{
    return (struct drive){ trial->origin, trial->start_s, trial->aboard };
}

static void trial_pair_stops(struct trial *trial)
{
    for (size_t i = 0; i <= trial->dropoff; i++) {
        const struct stop *stop = &trial->points[i];
        trial->pickups[i] = NO_PICKUP;
        for (size_t j = 0; j < i && stop->load < 0; j++)
            if (strcmp(trial->points[j].trip_id, stop->trip_id) == 0)
                trial->pickups[i] = (int)j;
        trial->aboard -= stop->load;
    }
}

static void trial_init(struct trial *trial, const struct car *car, const struct errand *errand)
{
    size_t held = car->stops.count;
    trial->errand = errand;
    trial->held = trial->pickup = held;
    trial->dropoff = held + 1;
    trial->origin = held + 2;
    trial->capacity = errand->company_max ? MIN(car->capacity, errand->company_max) : car->capacity;
    trial->aboard = 0;
    trial->start_s = car->lead_s + errand->answer_s;

    memcpy(trial->points, car->stops.items, held * sizeof(struct stop));
    trial->points[trial->pickup] = errand->pickup;
    trial->points[trial->dropoff] = errand->dropoff;
    trial->points[trial->origin].place = car->place;
    for (size_t i = 0; i < (held + 3) * (held + 3); i++)
        trial->legs_s[i] = -1;
    trial_pair_stops(trial);
}

/* Drives the list as it is, and forgives what is late already. Returns when it ends. */
static double trial_rehearse(struct trial *trial)
{
    double times_s[POINTS_MAX] = { 0 };
    struct drive drive = trial_set_off(trial);
    for (size_t i = 0; i < trial->held; i++) {
        struct stop *stop = &trial->points[i];
        drive_to(trial, &drive, i, times_s);
        stop->due_s = fmax(stop->due_s, drive.now_s);
        stop->ride_s = fmax(stop->ride_s, trial_ride_s(trial, i, times_s));
    }
    return drive.now_s;
}

/* From the held stop `next` on, with the new drop-off first. INFINITY if it breaks anything. */
static double trial_finish_s(struct trial *trial, struct drive drive, size_t next, double *times_s)
{
    bool kept = drive_on(trial, &drive, trial->dropoff, times_s);
    for (; kept && next < trial->held; next++)
        kept = drive_on(trial, &drive, next, times_s);
    return kept ? drive.now_s : INFINITY;
}

/* With the pickup next, and `first` held stops done. `unchanged_s` is when the list would end if
 * the trip added only its direct way. */
static void trial_pick_up(struct trial *trial, struct drive drive, size_t first, double unchanged_s,
                          double *times_s, struct placing *best)
{
    const struct errand *errand = trial->errand;
    double arrival_s = drive.now_s + trial_leg_s(trial, drive.at, trial->pickup) - errand->answer_s;
    double wait_s = fmax(0, arrival_s - fmax(0, errand->pickup.ready_s));
    bool kept = drive_on(trial, &drive, trial->pickup, times_s);
    for (size_t next = first; kept; next++) {
        double added_s = trial_finish_s(trial, drive, next, times_s) - unchanged_s;
        double cost_s = errand->wait_weight * wait_s + (1 - errand->wait_weight) * added_s;
        if (cost_s < best->cost_s)
            *best = (struct placing){ first, next + 1, arrival_s, cost_s };
        kept = next < trial->held && drive_on(trial, &drive, next, times_s);
    }
}

bool itinerary_place(const struct car *car, const struct errand *errand, struct placing *placing)
{
    if (car->stops.count + 2 > STOPS_MAX)
        return false;
    struct trial trial;
    trial_init(&trial, car, errand);
    if (trial.start_s + trial_leg_s(&trial, trial.origin, trial.pickup) > errand->pickup.due_s)
        return false;
    double unchanged_s = trial_rehearse(&trial) + trial_leg_s(&trial, trial.pickup, trial.dropoff);

    placing->cost_s = INFINITY;
    double times_s[POINTS_MAX] = { 0 };
    struct drive drive = trial_set_off(&trial);
    for (size_t first = 0; first <= trial.held; first++) {
        trial_pick_up(&trial, drive, first, unchanged_s, times_s, placing);
        if (first < trial.held)
            drive_to(&trial, &drive, first, times_s);
    }
    return placing->cost_s < INFINITY;
}

struct placing itinerary_begin(const struct car *car, const struct errand *errand)
{
    double arrival_s = car->lead_s + errand_leg_s(errand, car->place, errand->pickup.place);
    double late_s = fmax(0, arrival_s - errand->pickup.due_s);
    if (isfinite(errand->dropoff.due_s))
        late_s += fmax(0, fmax(arrival_s, errand->pickup.ready_s) - errand->dropoff.due_s +
                              errand_leg_s(errand, errand->pickup.place, errand->dropoff.place));
    return (struct placing){ 0, 1, arrival_s, arrival_s + LATENESS_WEIGHT * late_s };
}
