/* A linear assignment gives each car one new trip, as in Simonetto et al. (2019). This goes on from
 * there to sets of trips, as Alonso-Mora et al. (2017) do, but by a local search whose work is
 * bounded. Every trip is pencilled into a draft of its car's stops. Then each in turn is taken out
 * and put back wherever it now costs least, beside the others that are pencilled in.
 *
 * The drafts last for this round only. A trip is offered only when its car is about to turn towards
 * it, so until then each round can move it to a better car, and no driver loses a trip by that. */
#include "core/matching/groups.h"

#include "core/matching/candidates.h"

/* Each trip tries its cheapest few cars, this many times over. */
enum { OPTIONS_MAX = 8, SWEEPS = 2 };

struct member {
    struct waiting_trip *trip;
    struct new_trip new_trip;
    struct candidate *options[OPTIONS_MAX];
    size_t option_count;
    struct candidate *pencilled; /* or NULL */
};

struct planner {
    struct arena *arena;
    struct car **drafts; /* by index, or NULL until they are needed */
    const struct car *const *cars;
    struct member *members;
    size_t member_count;
};

static struct car *planner_draft(const struct planner *planner, const struct candidate *candidate)
{
    const struct car *car = planner->cars[candidate->car->index];
    if (planner->drafts[car->index])
        return planner->drafts[car->index];
    struct car *draft = planner->drafts[car->index] = ARENA_NEW(planner->arena, struct car, 1);
    struct stop *stops = ARENA_NEW(planner->arena, struct stop, STOPS_MAX);
    for (size_t i = 0; i < car->stops.count; i++)
        stops[i] = ((const struct stop *)car->stops.items)[i];
    *draft = *car;
    draft->stops.items = stops;
    return draft;
}

static void draft_insert(struct car *draft, size_t index, struct stop stop)
{
    struct stop *stops = draft->stops.items;
    memmove(stops + index + 1, stops + index, (draft->stops.count++ - index) * sizeof stop);
    stops[index] = stop;
}

static void member_pencil_in(struct member *member, const struct planner *planner,
                             struct candidate *option, const struct insertion *insertion)
{
    struct car *draft = planner_draft(planner, option);
    draft_insert(draft, insertion->pickup_index, member->new_trip.pickup);
    draft_insert(draft, insertion->dropoff_index, member->new_trip.dropoff);
    draft->product = member->trip->product;
    member->pencilled = option;
}

static void member_rub_out(struct member *member, const struct planner *planner)
{
    struct car *draft = planner_draft(planner, member->pencilled);
    struct stop *stops = draft->stops.items;
    size_t kept = 0;
    for (size_t i = 0; i < draft->stops.count; i++)
        if (stops[i].trip_id != member->trip->id)
            stops[kept++] = stops[i];
    draft->stops.count = kept;
    member->pencilled = NULL;
}

static void member_move_to_cheapest(struct member *member, const struct planner *planner)
{
    if (member->pencilled)
        member_rub_out(member, planner);
    struct insertion cheapest = { .cost_s = INFINITY }, insertion;
    struct candidate *option = NULL;
    for (size_t i = 0; i < member->option_count; i++) {
        const struct car *draft = planner_draft(planner, member->options[i]);
        if (waiting_trip_fit(member->trip, &member->new_trip, draft, &insertion) &&
            insertion.cost_s < cheapest.cost_s) {
            cheapest = insertion;
            option = member->options[i];
        }
    }
    if (option)
        member_pencil_in(member, planner, option, &cheapest);
}

/* Keeps the options in order of cost. */
static void member_add_option(struct member *member, struct candidate *option)
{
    size_t place = member->option_count;
    for (; place > 0 && option->insertion.cost_s < member->options[place - 1]->insertion.cost_s;
         place--)
        if (place < OPTIONS_MAX)
            member->options[place] = member->options[place - 1];
    if (place < OPTIONS_MAX)
        member->options[place] = option;
    member->option_count = MIN(member->option_count + 1, OPTIONS_MAX);
}

/* Takes back the trip's offer, and pencils it in there instead. */
static void planner_admit(struct planner *planner, struct waiting_trip *trip,
                          struct travel_model *travel, int *slots_used)
{
    struct member *member = &planner->members[planner->member_count++];
    *member = (struct member){ trip, waiting_trip_promises(trip, travel) };
    struct candidate *chosen = waiting_trip_chosen(trip);
    if (!chosen)
        return;
    member_pencil_in(member, planner, chosen, &chosen->insertion);
    chosen->chosen = false;
    slots_used[chosen->car->index] = 0;
}

static void member_list_options(struct member *member, const int *slots_used)
{
    struct candidate *candidates = member->trip->candidates.items;
    for (struct candidate *at = candidates; at < candidates + member->trip->candidates.count; at++)
        if (at->feasible && !slots_used[at->car->index])
            member_add_option(member, at);
}

/* An offer holds the car's real stops and one trip. That is the insertion that the candidate was
 * costed with, so it keeps every promise whatever becomes of the rest of the group. */
static void planner_choose_firsts(const struct planner *planner, size_t car_count, int *slots_used)
{
    struct candidate **firsts = ARENA_NEW(planner->arena, struct candidate *, car_count);
    for (size_t i = 0; i < planner->member_count; i++) {
        struct candidate *pencilled = planner->members[i].pencilled;
        struct candidate **first = pencilled ? &firsts[pencilled->car->index] : NULL;
        if (first && (!*first || pencilled->insertion.arrival_s < (*first)->insertion.arrival_s))
            *first = pencilled;
    }
    for (size_t car = 0; car < car_count; car++) {
        if (!firsts[car])
            continue;
        firsts[car]->chosen = true;
        slots_used[car] = DRIVER_OFFERS_MAX;
    }
}

void round_plan_groups(const struct round *round, const struct car *const *cars, int *slots_used)
{
    g_autoptr(GPtrArray) trips = g_ptr_array_new();
    for (struct waiting_trip *trip = round->trips; trip < round->trips + round->trip_count; trip++)
        if (trip->product != PRODUCT_RIDE && waiting_trip_can_wait(trip))
            g_ptr_array_add(trips, trip);
    if (trips->len == 0)
        return;
    auto_arena arena = { 0 };
    struct planner planner = { &arena, ARENA_NEW(&arena, struct car *, round->car_count), cars,
                               ARENA_NEW(&arena, struct member, trips->len) };
    for (unsigned i = 0; i < trips->len; i++)
        planner_admit(&planner, trips->pdata[i], round->travel, slots_used);
    for (size_t i = 0; i < planner.member_count; i++)
        member_list_options(&planner.members[i], slots_used);
    for (size_t i = 0; i < SWEEPS * planner.member_count; i++)
        member_move_to_cheapest(&planner.members[i % planner.member_count], &planner);
    planner_choose_firsts(&planner, round->car_count, slots_used);
}
