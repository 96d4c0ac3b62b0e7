/* Erases a person from Redis, and then from geo-svc's tables. */
#include "api/domain/person.h"
#include "drivers/lookup.h"
#include "drivers/routes.h"
#include "io/postgres/command.h"
#include "io/postgres/postgres.h"
#include "store/store.h"

static const char *person_of(const struct request *request)
{
    return ((const struct person_input *)request->input)->person_id;
}

static struct next erasure_on_home_erased(struct request *request)
{
    return await_pg(request, "geo.person_erase", command_of(request), reply_row);
}

/* Home goes last, since a repeat of a failed erasure needs it to find the record. */
static struct next erasure_on_records_erased(struct request *request)
{
    return store_home_erase(request, person_of(request), erasure_on_home_erased);
}

static struct next erasure_on_found(struct request *request, const struct record *records)
{
    return store_record_erase(request, records[0].area, person_of(request),
                              erasure_on_records_erased);
}

/* A cluster may have lost the home, or its last move, and kept a record in some other area. */
static struct next erasure_on_record_erased(struct request *request)
{
    const char **id = ARENA_NEW(&request->arena, const char *, 1);
    *id = person_of(request);
    return await_records_anywhere(request, (struct list){ id, 1 }, erasure_on_found);
}

static struct next erasure_on_home(struct request *request, const struct home *home)
{
    return store_record_erase(request, home->area, person_of(request), erasure_on_record_erased);
}

struct next erasure_post(struct request *request, const void *input)
{
    return store_home_read(request, person_of(request), erasure_on_home);
}
