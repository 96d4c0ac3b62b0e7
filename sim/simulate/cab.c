/* A cab follows shortest paths one edge at a time, and can change course only at a node. */
#include "simulate/cab.h"

enum { TRAIL_LENGTH = POSITION_AGE_MAX_S + 1 };

/* What is left of a record at each new answer, as trip-svc keeps it. */
static const double record_fading = 0.95;

void cab_start(struct cab *cab, struct place place)
{
    cab->node = cab->last_node = place.node;
    for (int i = 0; i < TRAIL_LENGTH; i++)
        cab->trail[i] = place.point;
}

static void plan_insert(struct plan *plan, size_t index, struct planned_stop planned)
{
    memmove(&plan->stops[index + 1], &plan->stops[index], (plan->count++ - index) * sizeof planned);
    plan->stops[index] = planned;
    plan->version++;
}

static void plan_remove(struct plan *plan, size_t index)
{
    memmove(&plan->stops[index], &plan->stops[index + 1],
            (--plan->count - index) * sizeof(struct planned_stop));
    plan->version++;
}

void cab_drop_rider(struct cab *cab, const struct rider *rider)
{
    for (size_t i = cab->plan.count; i-- > 0;)
        if (cab->plan.stops[i].rider == rider)
            plan_remove(&cab->plan, i);
}

static void cab_make_stop(struct world *world, struct cab *cab)
{
    struct planned_stop planned = cab->plan.stops[0];
    plan_remove(&cab->plan, 0);
    cab->aboard += planned.is_pickup ? 1 : -1;
    planned.rider->state = planned.is_pickup ? RIDER_ABOARD : RIDER_GONE;
    *(planned.is_pickup ? &planned.rider->picked_up_s : &planned.rider->dropped_off_s) =
        cab->arrives_s;
    world->gone += !planned.is_pickup;
    cab->free_since_s = cab->arrives_s;
}

static void cab_set_off(struct world *world, struct cab *cab, int target)
{
    const struct edge *edge = graph_first_edge(&world->map->graph, cab->node, target);
    struct driving *driving = &world->driving;
    double *empty_s = cab->plan.count ? &driving->fetching_s : &driving->advised_s;
    *(cab->aboard ? &driving->loaded_s : empty_s) += edge->cost;
    cab->last_node = cab->node;
    cab->left_s = cab->arrives_s;
    cab->node = edge->far_node;
    cab->arrives_s += edge->cost;
}

static struct point cab_point(const struct world *world, const struct cab *cab)
{
    struct point to = world->map->graph.nodes[cab->node].point;
    double to_go_s = cab->arrives_s - (double)world->now_s;
    if (to_go_s <= 0)
        return to;
    struct point from = world->map->graph.nodes[cab->last_node].point;
    return point_towards(to, from, to_go_s / (cab->arrives_s - cab->left_s));
}

static int cab_target(const struct cab *cab)
{
    if (cab->plan.count > 0)
        return planned_stop_place(cab->plan.stops[0]).node;
    return cab->advised && cab->follows ? cab->goal_node : cab->node;
}

/* A cab that is at a node just now stays there for this second's round, which may turn it. */
void cab_drive(struct world *world, struct cab *cab)
{
    double now_s = (double)world->now_s;
    while (cab->arrives_s <= now_s) {
        int target = cab_target(cab);
        if (target == cab->node && cab->plan.count > 0)
            cab_make_stop(world, cab);
        else if (target != cab->node && cab->arrives_s < now_s)
            cab_set_off(world, cab, target);
        else
            break;
    }
    cab->arrives_s = MAX(cab->arrives_s, now_s);
    if (world->conditions.position_age_s > 0)
        cab->trail[world->now_s % TRAIL_LENGTH] = cab_point(world, cab);
}

/* Whether the plan keeps every rider within the allowed detour by the graph's true times, which
 * dispatch may not have. */
static bool cab_keeps_detours(const struct world *world, const struct cab *cab,
                              const struct plan *plan)
{
    double times_s[STOPS_MAX];
    for (size_t i = 0; i < plan->count; i++) {
        const struct rider *rider = plan->stops[i].rider;
        int from = i ? planned_stop_place(plan->stops[i - 1]).node : cab->node;
        times_s[i] = (i ? times_s[i - 1] : cab->arrives_s) +
                     graph_cost(&world->map->graph, from, planned_stop_place(plan->stops[i]).node);
        size_t first = 0;
        while (first < i && plan->stops[first].rider != rider)
            first++;
        double boarded_s = plan->stops[first].is_pickup ? times_s[first] : rider->picked_up_s;
        double direct_s = graph_cost(&world->map->graph, rider->pickup.node, rider->dropoff.node);
        if (times_s[i] - boarded_s > direct_s + (double)world->city.pool.detour_s)
            return false;
    }
    return true;
}

static bool cab_accept(struct world *world, struct cab *cab, struct offer offer)
{
    struct plan plan = cab->plan;
    plan_insert(&plan, offer.insertion.pickup_index, (struct planned_stop){ offer.rider, true });
    plan_insert(&plan, offer.insertion.dropoff_index, (struct planned_stop){ offer.rider, false });
    if (world->conditions.position_age_s > 0 && !cab_keeps_detours(world, cab, &plan))
        return false;
    cab->plan = plan;
    cab->advised = false;
    offer.rider->cab = cab;
    offer.rider->accepted_s = (double)world->now_s;
    offer.rider->state = RIDER_AWAITING;
    return true;
}

static void cab_record_answer(struct cab *cab, bool accepts)
{
    struct driver *record = &cab->record;
    record->offers = record_fading * record->offers + 1;
    record->accepted = record_fading * record->accepted + accepts;
    record->answer_s = record_fading * record->answer_s + cab->habits.answer_s;
}

/* A change of stops voids the offer of a shared trip. That of a next trip outlasts the ride before
 * it. */
void cab_answer(struct world *world, struct cab *cab)
{
    struct offer offer = cab->offer;
    cab->offer.rider = NULL;
    if (offer.rider->state != RIDER_OFFERED)
        return;
    offer.rider->state = RIDER_SEARCHING;
    if (world->product == PRODUCT_RIDE)
        offer.insertion = (struct insertion){ cab->plan.count, cab->plan.count + 1 };
    else if (offer.plan_version != cab->plan.version)
        return;
    bool accepts =
        g_rand_double(world->random) >= cab->habits.declined && cab_accept(world, cab, offer);
    cab_record_answer(cab, accepts);
    if (!accepts)
        g_ptr_array_add(offer.rider->declined_by, (char *)cab->id);
}

/* A driver makes up their mind once about each goal, however often it is repeated. */
void cab_advise(struct world *world, struct cab *cab, bool advised, struct point goal)
{
    if (advised && !(cab->advised && goal.lat == cab->goal.lat && goal.lon == cab->goal.lon)) {
        struct place place = { 0 };
        road_map_snap(world->map, goal, INFINITY, &place);
        cab->goal = goal;
        cab->goal_node = place.node;
        cab->follows = g_rand_double(world->random) < cab->habits.followed;
    }
    cab->advised = advised;
    cab->advised_from = cab_as_car(world, cab).place.point;
}

static struct driver cab_driver(const struct world *world, const struct cab *cab)
{
    struct driver driver = world->without & MECHANISM_RECORD ? (struct driver){ 0 } : cab->record;
    driver.idle_s =
        world->without & MECHANISM_SENIORITY ? 0 : (double)world->now_s - cab->free_since_s;
    return driver;
}

struct car cab_as_car(const struct world *world, const struct cab *cab)
{
    struct car car = { cab->id,
                       cab - world->cabs,
                       road_map_place(world->map, cab->node),
                       .capacity = CAB_SEATS,
                       .stops_version = cab->plan.version,
                       .product = world->product,
                       .driver = cab_driver(world, cab) };
    int age_s = world->conditions.position_age_s;
    if (age_s == 0) {
        car.lead_s = cab->arrives_s - (double)world->now_s;
        return car;
    }
    car.place =
        (struct place){ cab->trail[(world->now_s + TRAIL_LENGTH - age_s) % TRAIL_LENGTH], NO_NODE };
    car.fix_age_s = age_s;
    car.goal = (struct place){ cab->goal, NO_NODE };
    car.follows_advice = cab->advised && advice_is_followed(cab->advised_from, car.place.point);
    return car;
}
