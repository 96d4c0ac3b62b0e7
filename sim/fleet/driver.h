/* A simulated driver, who answers offers and works through the car's stops. */
#pragma once

#include "fleet/car.h"

/* Acts on the offers and stops that were last pushed, now or when the call in flight is over. */
void driver_consider_pushed(struct car *car);

/* The callback of a car's step timer. It takes the next step of the first stop's trip. */
void driver_on_step_due(evutil_socket_t unused, short events, void *context);
