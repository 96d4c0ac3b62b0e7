/* Whether a person has reported as a driver, for an operator who may have mistyped their id. */
#include "routes.h"
#include "store/store.h"

struct sighting_input {
    const char *person_id;
};

static const struct field sighting_fields[] = {
    FIELD(struct sighting_input, person_id, .max = PERSON_ID_MAX),
};
const struct schema has_reported_schema = SCHEMA(struct sighting_input, sighting_fields);

static struct next sighting_on_home(struct request *request, const redis_value *values)
{
    const char *area = home_read(values[0], &request->arena).area;
    return reply_json(request, 200, json_pack("{s:b}", "has_reported", area && *area));
}

struct next has_reported_post(struct request *request, const void *input)
{
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "GET");
    redis_home_key(call, ((const struct sighting_input *)input)->person_id);
    return await_redis(call, sighting_on_home);
}
