/* A cab drives shortest paths an edge at a time, and changes its mind only at a node. */
#include "simulate/cab.h"

enum { TRAIL_LENGTH = POSITION_AGE_MAX_S + 1 };

void cab_start(struct cab *cab, struct place place)
{
    cab->node = cab->last_node = place.node;
    for (int i = 0; i < TRAIL_LENGTH; i++)
        cab->trail[i] = place.point;
}

static void plan_insert(struct plan *plan, size_t index, struct call call)
{
    memmove(&plan->calls[index + 1], &plan->calls[index], (plan->count++ - index) * sizeof call);
    plan->calls[index] = call;
    plan->version++;
}

static void plan_remove(struct plan *plan, size_t index)
{
    memmove(&plan->calls[index], &plan->calls[index + 1],
            (--plan->count - index) * sizeof(struct call));
    plan->version++;
}

void cab_forget(struct cab *cab, const struct rider *rider)
{
    for (size_t i = cab->plan.count; i-- > 0;)
        if (cab->plan.calls[i].rider == rider)
            plan_remove(&cab->plan, i);
}

static void cab_call(struct world *world, struct cab *cab)
{
    struct call call = cab->plan.calls[0];
    plan_remove(&cab->plan, 0);
    cab->aboard += call.is_pickup ? 1 : -1;
    call.rider->state = call.is_pickup ? RIDER_ABOARD : RIDER_GONE;
    *(call.is_pickup ? &call.rider->picked_up_s : &call.rider->dropped_off_s) = cab->arrives_s;
    world->gone += !call.is_pickup;
}

static void cab_set_off(struct world *world, struct cab *cab, int target)
{
    const struct edge *edge = graph_first_edge(world->graph, cab->node, target);
    struct driving *driving = &world->driving;
    double *empty_s = cab->plan.count ? &driving->fetching_s : &driving->advised_s;
    *(cab->aboard ? &driving->loaded_s : empty_s) += edge->time_s;
    cab->last_node = cab->node;
    cab->left_s = cab->arrives_s;
    cab->node = edge->far_node;
    cab->arrives_s += edge->time_s;
}

static struct point cab_point(const struct world *world, const struct cab *cab)
{
    struct point to = world->graph->nodes[cab->node].point;
    double to_go_s = cab->arrives_s - (double)world->now_s;
    if (to_go_s <= 0)
        return to;
    struct point from = world->graph->nodes[cab->last_node].point;
    double share = to_go_s / (cab->arrives_s - cab->left_s);
    return (struct point){ to.lat + share * (from.lat - to.lat),
                           to.lon + share * (from.lon - to.lon) };
}

static int cab_target(const struct cab *cab)
{
    if (cab->plan.count > 0)
        return call_place(cab->plan.calls[0]).node;
    return cab->advised && cab->follows ? cab->goal_node : cab->node;
}

/* A cab that is at a node just now stays there for this second's round, which may turn it. */
void cab_drive(struct world *world, struct cab *cab)
{
    double now_s = (double)world->now_s;
    while (cab->arrives_s <= now_s) {
        int target = cab_target(cab);
        if (target == cab->node && cab->plan.count > 0)
            cab_call(world, cab);
        else if (target != cab->node && cab->arrives_s < now_s)
            cab_set_off(world, cab, target);
        else
            break;
    }
    cab->arrives_s = MAX(cab->arrives_s, now_s);
    if (world->conditions.position_age_s > 0)
        cab->trail[world->now_s % TRAIL_LENGTH] = cab_point(world, cab);
}

/* Whether the roads as they really are let the plan get everybody there within the detour. */
static bool cab_can_keep(const struct world *world, const struct cab *cab, const struct plan *plan)
{
    double times_s[STOPS_MAX];
    for (size_t i = 0; i < plan->count; i++) {
        const struct rider *rider = plan->calls[i].rider;
        int from = i ? call_place(plan->calls[i - 1]).node : cab->node;
        times_s[i] = (i ? times_s[i - 1] : cab->arrives_s) +
                     graph_time_s(world->graph, from, call_place(plan->calls[i]).node);
        size_t first = 0;
        while (first < i && plan->calls[first].rider != rider)
            first++;
        double boarded_s = plan->calls[first].is_pickup ? times_s[first] : rider->picked_up_s;
        double direct_s = graph_time_s(world->graph, rider->pickup.node, rider->dropoff.node);
        if (times_s[i] - boarded_s > direct_s + (double)world->city.pool.detour_s)
            return false;
    }
    return true;
}

static bool cab_accept(struct world *world, struct cab *cab, struct offer offer)
{
    struct plan plan = cab->plan;
    plan_insert(&plan, offer.insertion.pickup_index, (struct call){ offer.rider, true });
    plan_insert(&plan, offer.insertion.dropoff_index, (struct call){ offer.rider, false });
    if (world->conditions.estimated && !cab_can_keep(world, cab, &plan))
        return false;
    cab->plan = plan;
    cab->advised = false;
    offer.rider->cab = cab;
    offer.rider->state = RIDER_AWAITING;
    return true;
}

void cab_answer(struct world *world, struct cab *cab)
{
    struct offer offer = cab->offer;
    cab->offer.rider = NULL;
    if (offer.rider->state != RIDER_OFFERED)
        return;
    offer.rider->state = RIDER_SEARCHING;
    if (offer.plan_version != cab->plan.version)
        return;
    if (g_rand_double(world->random) < world->conditions.declined || !cab_accept(world, cab, offer))
        offer.rider->declined_by = g_slist_prepend(offer.rider->declined_by, cab);
}

/* A driver makes up their mind once about each goal, however often it is repeated. */
void cab_advise(struct world *world, struct cab *cab, bool advised, struct point goal)
{
    if (advised && !(cab->advised && goal.lat == cab->goal.lat && goal.lon == cab->goal.lon)) {
        struct place place = { 0 };
        graph_snap(world->graph, goal, INFINITY, &place);
        cab->goal = goal;
        cab->goal_node = place.node;
        cab->follows = g_rand_double(world->random) < world->conditions.followed;
    }
    cab->advised = advised;
}

struct car cab_seen(const struct world *world, const struct cab *cab)
{
    struct car car = { cab->id, cab - world->cabs, graph_place(world->graph, cab->node),
                       .capacity = CAB_SEATS, .stops_version = cab->plan.version };
    int age_s = world->conditions.position_age_s;
    if (age_s > 0)
        car.place.point = cab->trail[(world->now_s + TRAIL_LENGTH - age_s) % TRAIL_LENGTH];
    else
        car.lead_s = cab->arrives_s - (double)world->now_s;
    return car;
}
