/* Finds times in a trip's events. */
#include "replay/trip_events.h"

#include <glib.h>

#include "api/json.h"
#include "base/formats/timestamp.h"

int64_t json_time_ms(const json_t *object, const char *key)
{
    int64_t at_ms = 0;
    timestamp_parse(json_get_text(object, key) ?: "", &at_ms);
    return at_ms;
}

bool event_is(const json_t *event, const char *key, const char *value)
{
    return g_strcmp0(json_get_text(event, key), value) == 0;
}

int64_t events_last_ms(const json_t *events, const char *status)
{
    for (size_t i = json_array_size(events); i-- > 0;)
        if (event_is(json_array_get(events, i), "status", status))
            return json_time_ms(json_array_get(events, i), "at");
    return 0;
}

int64_t events_first_ms(const json_t *events)
{
    return json_time_ms(json_array_get(events, 0), "at");
}
