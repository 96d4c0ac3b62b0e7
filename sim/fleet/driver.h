/* A simulated driver, who answers offers and works through the car's stops. */
#pragma once

#include "fleet/car.h"

/* Acts on the offers and stops in the reply to a location report. */
void driver_on_report_reply(struct car *car, const json_t *reply_body);

/* The callback of a car's step timer. It takes the next step of the first stop's trip. */
void driver_on_step_due(evutil_socket_t unused, short events, void *context);
