/* Arrivals add to the set, and the sweep keeps it true. */
#include "drivers/areas.h"

#include "cities/city_index.h"
#include "store/store.h"

/* Whether each has drivers. One that has none is kept until the other copies have been told. */
static json_t *inhabited;

void area_note(const char *area, bool is_inhabited)
{
    inhabited = inhabited ? inhabited : json_object();
    json_object_set(inhabited, area, json_boolean(is_inhabited));
}

void redis_note_inhabited(struct redis_call *call, const char *area)
{
    if (json_is_true(json_object_get(inhabited, area)))
        return;
    area_note(area, true);
    redis_command(call, "SADD");
    redis_text(call, AREAS_KEY);
    redis_text(call, area);
}

/* An area that is struck off just as a driver arrives is put back by the copy that saw them. */
void redis_share_areas(struct redis_call *call)
{
    redis_script(call, "geo/areas.lua", 1);
    redis_text(call, AREAS_KEY);
    const char *area = NULL;
    json_t *mark = NULL;
    void *next = NULL;
    json_object_foreach_safe(inhabited, next, area, mark)
    {
        redis_text(call, area);
        redis_integer(call, json_is_true(mark));
        if (json_is_false(mark))
            json_object_del(inhabited, area);
    }
}

void areas_note_cities(void)
{
    size_t count = 0;
    const struct city *cities = cities_by_size(&count);
    for (size_t i = 0; i < count; i++)
        area_note(cities[i].id, true);
}

json_t *areas_inhabited(void)
{
    json_t *names = json_array();
    const char *area = NULL;
    json_t *mark = NULL;
    json_object_foreach (inhabited, area, mark)
        if (json_is_true(mark))
            json_array_append_new(names, json_string(area));
    return names;
}
