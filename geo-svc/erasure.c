/* Erases a person from geo-svc's tables and keys. */
#include "api/person.h"
#include "io/command.h"
#include "io/postgres.h"
#include "keys.h"
#include "routes.h"

static const char *person_of(const struct request *request)
{
    return ((const struct person_input *)request->input)->person_id;
}

static struct next erasure_on_forgotten(struct request *request, const redis_value *values)
{
    return await_pg(request, "geo.person_erase", command_of(request), reply_row);
}

/* Home goes last, since a repeat needs it to find the area. */
static struct next erasure_on_home(struct request *request, const redis_value *values)
{
    struct home home = home_read(values[0], &request->arena);
    struct redis_call *call = redis_call_new(request);
    if (home.area && *home.area) {
        redis_area_script(call, "geo/leave.lua", home.area);
        redis_text(call, person_of(request));
    }
    redis_command(call, "DEL");
    redis_trip_end_key(call, person_of(request));
    redis_command(call, "DEL");
    redis_home_key(call, person_of(request));
    return await_redis(call, erasure_on_forgotten);
}

struct next erasure_post(struct request *request, const void *input)
{
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "GET");
    redis_home_key(call, person_of(request));
    return await_redis(call, erasure_on_home);
}
