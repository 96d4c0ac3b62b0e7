/* A driver's arrival in an area adds it to the list, and the sweep removes it when it is empty. */
#include "drivers/areas.h"

#include "cities/city_index.h"
#include "store/store.h"

/* {area: whether it has drivers}. An empty area stays until the other copies have been told. */
static json_t *noted;

bool area_note(const char *area, bool has_drivers)
{
    noted = noted ?: json_object();
    bool is_news = has_drivers && !json_is_true(json_object_get(noted, area));
    json_object_set(noted, area, json_boolean(has_drivers));
    return is_news;
}

void areas_note_cities(void)
{
    size_t count = 0;
    const struct city *cities = cities_by_size(&count);
    for (size_t i = 0; i < count; i++)
        area_note(cities[i].id, true);
}

json_t *areas_with_drivers(void)
{
    json_t *names = json_array();
    const char *area = NULL;
    json_t *has_drivers = NULL;
    json_object_foreach (noted, area, has_drivers)
        if (json_is_true(has_drivers))
            json_array_append_new(names, json_string(area));
    return names;
}

/* In a cluster the shared list may have been lost with its shard, so every city is assumed too. */
static struct next areas_on_exchanged(struct request *request, const json_t *shared)
{
    for (size_t i = 0; i < json_array_size(shared); i++)
        area_note(json_string_value(json_array_get(shared, i)), true);
    if (store_is_cluster())
        areas_note_cities();
    return (*(const request_step *)request->state)(request);
}

/* An area that is removed just as a driver arrives there is put back by the copy that saw them. */
struct next await_areas_exchange(struct request *request, request_step then)
{
    json_t *told = json_keep(&request->arena, json_copy(noted));
    const char *area = NULL;
    json_t *has_drivers = NULL;
    json_object_foreach (told, area, has_drivers)
        if (json_is_false(has_drivers))
            json_object_del(noted, area);
    request_step *next_step = request->state = ARENA_NEW(&request->arena, request_step, 1);
    *next_step = then;
    return store_areas_exchange(request, told, areas_on_exchanged);
}
