/* Checks the ids in a path, and looks them up. */
#include "cities/address.h"

#include "api/domain/city.h"

static const struct field city_id_fields[] = {
    FIELD(struct address, id, .max = CITY_ID_MAX, .check = slug_check),
};
const struct schema city_id_schema = SCHEMA(struct address, city_id_fields);

static const struct field zone_id_fields[] = {
    FIELD(struct address, id, .max = CITY_ID_MAX, .check = slug_check),
    FIELD(struct address, zone, .max = ZONE_ID_MAX, .check = slug_check),
};
const struct schema zone_id_schema = SCHEMA(struct address, zone_id_fields);

const struct city *city_named(const struct request *request)
{
    return city_find(((const struct address *)request->input)->id);
}

const struct zone *zone_named(const struct request *request)
{
    const struct city *city = city_named(request);
    return city ? zone_find(city->id, ((const struct address *)request->input)->zone) : NULL;
}
