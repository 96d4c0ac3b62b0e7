/* What a simulated cab and its driver do. */
#pragma once

#include "simulate/world.h"

void cab_start(struct cab *cab, struct place place);

/* Drives up to the present, and makes the stops that it reaches. */
void cab_drive(struct world *world, struct cab *cab);

/* Accepts or declines the offer that the cab holds. */
void cab_answer(struct world *world, struct cab *cab);

void cab_drop_rider(struct cab *cab, const struct rider *rider);
void cab_advise(struct world *world, struct cab *cab, bool advised, struct point goal);

/* Returns the cab as dispatch sees it, without its stops. */
struct car cab_as_car(const struct world *world, const struct cab *cab);
