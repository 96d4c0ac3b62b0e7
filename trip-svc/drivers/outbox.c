/* Sets up the relay of drivers' states to geo-svc. A driver who is in the outbox has changed, so
 * claiming them also wakes their stream. */
#include "drivers/outbox.h"

#include "api/json.h"
#include "streams/notices.h"

static void states_on_claimed(const json_t *states)
{
    notices_send_for_drivers(json_object_get(states, "drivers"));
}

struct outbox_relay driver_states_relay = { "trips.outbox_claim", "/internal/states",
                                            "trips.outbox_clear", states_on_claimed };
