/* Erases a person from geo-svc's tables and keys. */
#include "api/domain/person.h"
#include "drivers/lookup.h"
#include "io/postgres/command.h"
#include "io/postgres/postgres.h"
#include "routes.h"
#include "store/store.h"

static const char *person_of(const struct request *request)
{
    return ((const struct person_input *)request->input)->person_id;
}

static struct next erasure_on_forgotten(struct request *request, const redis_value *values)
{
    return await_pg(request, "geo.person_erase", command_of(request), reply_row);
}

static struct next await_departure(struct request *request, const char *area, redis_step then)
{
    struct redis_call *call = redis_call_new(request);
    if (area && *area) {
        redis_area_script(call, "geo/leave.lua", area);
        redis_text(call, person_of(request));
        redis_command(call, "DEL");
        redis_spare_trip_end_key(call, area, person_of(request));
    }
    return await_redis(call, then);
}

/* Home goes last, since a repeat needs it to find the area. */
static struct next erasure_on_gone(struct request *request, const redis_value *values)
{
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "DEL");
    redis_trip_end_key(call, person_of(request));
    redis_command(call, "DEL");
    redis_home_key(call, person_of(request));
    return await_redis(call, erasure_on_forgotten);
}

static struct next erasure_on_stray(struct request *request, const struct record *records)
{
    return await_departure(request, records[0].area, erasure_on_gone);
}

/* A cluster may have lost the home, or its last move, and kept the record. */
static struct next erasure_on_left(struct request *request, const redis_value *values)
{
    const char **id = ARENA_NEW(&request->arena, const char *, 1);
    *id = person_of(request);
    return await_records_anywhere(request, (struct list){ id, 1 }, erasure_on_stray);
}

static struct next erasure_on_home(struct request *request, const redis_value *values)
{
    return await_departure(request, home_read(values[0], &request->arena).area, erasure_on_left);
}

struct next erasure_post(struct request *request, const void *input)
{
    struct redis_call *call = redis_call_new(request);
    redis_command(call, "GET");
    redis_home_key(call, person_of(request));
    return await_redis(call, erasure_on_home);
}
