/* Steps through virtual time. Each second, cabs drive, riders appear, dispatch runs a round,
 * drivers answer, and riders who have waited too long give up. */
#include "simulate/simulation.h"

#include <time.h>

#include "simulate/advice.h"
#include "simulate/cab.h"
#include "simulate/dispatcher.h"

static void world_answer_offers(struct world *world)
{
    for (struct cab *cab = world->cabs; cab < world->cabs + world->cab_count; cab++)
        if (cab->offer.rider && cab->offer.made_s + cab->habits.answer_s <= world->now_s) {
            cab_answer(world, cab);
            cab_drive(world, cab);
        }
}

static void rider_give_up(struct world *world, struct rider *rider)
{
    if (rider->cab)
        cab_drop_rider(rider->cab, rider);
    rider->cab = NULL;
    rider->state = RIDER_GONE;
    world->gone++;
}

static void world_expire_riders(struct world *world)
{
    for (; world->oldest < world->requested; world->oldest++) {
        struct rider *rider = &world->riders[world->oldest];
        if (rider->requested_s + WAIT_MAX_S > (double)world->now_s)
            return;
        if (rider->state < RIDER_ABOARD)
            rider_give_up(world, rider);
    }
}

static void world_match(struct world *world)
{
    clock_t began = clock();
    if (world->streets)
        city_streets_forget(world->streets);
    if (dispatcher_match(world) && world->rounds_ms)
        g_array_append_vals(world->rounds_ms,
                            &(double){ 1000 * (double)(clock() - began) / CLOCKS_PER_SEC }, 1);
}

/* Answers come before the round as well as after it, since a decline starts a round at once. */
static void world_step(struct world *world)
{
    for (size_t i = 0; i < world->cab_count; i++)
        cab_drive(world, &world->cabs[i]);
    while (world->requested < world->rider_count &&
           world->riders[world->requested].requested_s <= (double)world->now_s)
        world->requested++;
    world_answer_offers(world);
    world_match(world);
    world_answer_offers(world);
    world_expire_riders(world);

    const struct demand_rules *demand = &world->city.demand;
    if (demand->advice && world->now_s % MAX(1, demand->window_s / OUTLOOKS_PER_WINDOW) == 0)
        world_advise(world);
}

/* Advice ends with the last request. Any driving after that would be for riders who are not in the
 * file. */
static void world_end_advice(struct world *world)
{
    world->city.demand.advice = false;
    for (size_t i = 0; i < world->cab_count; i++)
        world->cabs[i].advised = false;
}

void simulation_run(struct world *world, struct arena *arena)
{
    world->cabs = ARENA_NEW(arena, struct cab, world->cab_count);
    for (size_t i = 0; i < world->cab_count; i++) {
        world->cabs[i].id = arena_printf(arena, "%zu", i);
        world->cabs[i].habits = world->conditions.habits[i % world->conditions.habit_count];
        cab_start(&world->cabs[i], world->riders[i].pickup);
    }
    for (; world->gone < world->rider_count || world->oldest < world->rider_count; world->now_s++) {
        world_step(world);
        if (world->requested == world->rider_count && world->city.demand.advice)
            world_end_advice(world);
    }
}
