/* Sends geo-svc the present state of each driver whom a committed change has put into the outbox.
 */
#pragma once

#include "io/outbound/outbox_relay.h"

extern struct outbox_relay driver_states_relay;
