/* What a simulated cab and its driver do. */
#pragma once

#include "simulate/world.h"

void cab_start(struct cab *cab, struct place place);

/* Up to the present, making the calls that it comes to. */
void cab_drive(struct world *world, struct cab *cab);

/* Accepts or declines the offer that it holds. */
void cab_answer(struct world *world, struct cab *cab);

void cab_forget(struct cab *cab, const struct rider *rider);
void cab_advise(struct world *world, struct cab *cab, bool advised, struct point goal);

/* As dispatch sees it, without its stops. */
struct car cab_seen(const struct world *world, const struct cab *cab);
