/* Gives the tally as JSON. Its times are seconds of the steady clock, which all processes share. */
#include "phones/tally.h"

#include <glib.h>

#include "base/clock.h"

struct tally tally;

static json_t *offers;

static json_t *now_json(void)
{
    return json_real((double)clock_steady_us() / G_USEC_PER_SEC);
}

void tally_add_offer(const char *trip_id)
{
    offers = offers ?: json_object();
    if (!json_object_get(offers, trip_id))
        json_object_set_new(offers, trip_id, now_json());
}

static json_t *counts_json(void)
{
    const struct {
        const char *name;
        int64_t value;
    } counts[] = {
        { "connected", tally.connected },
        { "reports", tally.reports },
        { "syncs", tally.syncs },
        { "trip_fixes", tally.trip_fixes },
        { "put_off", tally.put_off },
        { "refusals", tally.refusals },
        { "pushes", tally.pushes },
        { "full_handshakes", tally.full_handshakes },
        { "resumed_handshakes", tally.resumed_handshakes },
        { "failed_attempts", tally.failed_attempts },
        { "closed", tally.closed },
        { "broken", tally.broken },
    };
    json_t *json = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        json_object_set_new(json, counts[i].name, json_integer(counts[i].value));
    return json;
}

json_t *tally_take(void)
{
    json_t *json =
        json_pack("{s:o, s:o, s:o, s:o}", "counts", counts_json(), "lateness_ms",
                  latencies_json(&tally.lateness), "delay_ms", latencies_json(&tally.delay),
                  "offers", g_steal_pointer(&offers) ?: json_object());
    tally.lateness = tally.delay = (struct latencies){ 0 };
    return json;
}
