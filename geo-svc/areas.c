/* Arrivals add to the set, and the sweep keeps it true. */
#include "areas.h"

#include "atlas.h"

static json_t *inhabited;

void area_note(const char *area, bool is_inhabited)
{
    inhabited = inhabited ? inhabited : json_object();
    if (is_inhabited)
        json_object_set(inhabited, area, json_true());
    else
        json_object_del(inhabited, area);
}

void areas_note_cities(void)
{
    size_t count = 0;
    const struct city *cities = atlas_cities(&count);
    for (size_t i = 0; i < count; i++)
        area_note(cities[i].id, true);
}

json_t *areas_inhabited(void)
{
    json_t *names = json_array();
    const char *area = NULL;
    json_t *mark = NULL;
    json_object_foreach (inhabited, area, mark)
        json_array_append_new(names, json_string(area));
    return names;
}
