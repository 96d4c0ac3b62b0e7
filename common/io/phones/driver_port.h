/* The public port on which geo-svc ends phones' TLS itself. It serves only the routes that are
 * marked `on_driver_port`. */
#pragma once

#include <jansson.h>

#include "base/settings.h"

extern const struct setting driver_port_settings[];

/* driver_port_prepare() checks the settings, after server_prepare(), and driver_port_listen() opens
 * the port. Each exits on a fault. */
void driver_port_prepare(void);
void driver_port_listen(void);

/* Returns what flagfall status shows of the port, or NULL if there is none. */
json_t *driver_port_json(void);

/* Closes the port, and sends the phones away a few at a time, so that they do not all fall on the
 * other copies at once. Calls `then` when the last has been told. */
void driver_port_drain(void (*then)(void));
