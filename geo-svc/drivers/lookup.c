/* A driver's home says which area has their record. In a cluster a home can be lost by itself, so a
 * driver who is not found that way is looked for in every area. */
#include "drivers/lookup.h"

#include "drivers/areas.h"
#include "store/store.h"

struct lookup {
    struct list drivers;
    records_step then;
    void *state; /* the caller's */
    struct record *records;
    size_t *missing; /* the indexes of the drivers who are looked for everywhere */
};

static const char *lookup_id(const struct lookup *lookup, size_t index)
{
    return ((const char **)lookup->drivers.items)[index];
}

static void lookup_begin(struct request *request, struct list drivers, records_step then)
{
    struct lookup *lookup = ARENA_NEW(&request->arena, struct lookup, 1);
    *lookup = (struct lookup){ drivers, then, request->state };
    request->state = lookup;
}

static struct next lookup_end(struct request *request, const int64_t *unused)
{
    const struct lookup *lookup = request->state;
    request->state = lookup->state;
    return lookup->then(request, lookup->records);
}

/* A driver who has crossed a border without a home may have records in two areas. The later one
 * counts. No state would ever reach the other, so it is removed before they can return to it. */
static struct next lookup_on_found(struct request *request, const GArray *all)
{
    const struct lookup *lookup = request->state;
    struct removal *removals = ARENA_NEW(&request->arena, struct removal, all->len);
    size_t count = 0;
    for (unsigned i = 0; i < all->len; i++) {
        const struct found_record *found = &g_array_index(all, struct found_record, i);
        size_t index = lookup->missing[found->index];
        struct record *kept = &lookup->records[index];
        const char *stale_area = found->record.area;
        if (found->record.fix.arrived_ms > kept->fix.arrived_ms) {
            stale_area = kept->area;
            *kept = found->record;
        }
        if (stale_area)
            removals[count++] =
                (struct removal){ stale_area, lookup_id(lookup, index), kept->fix.at_ms };
    }
    return store_records_remove(request, removals, count, lookup_end);
}

/* Looks in every area for the drivers whose `records` are zeroed. */
static struct next lookup_everywhere(struct request *request, struct record *records)
{
    struct lookup *lookup = request->state;
    const char **ids = ARENA_NEW(&request->arena, const char *, lookup->drivers.count);
    lookup->missing = ARENA_NEW(&request->arena, size_t, lookup->drivers.count);
    lookup->records = records;
    size_t count = 0;
    for (size_t i = 0; i < lookup->drivers.count; i++) {
        if (records[i].fix.arrived_ms)
            continue;
        lookup->missing[count] = i;
        ids[count++] = lookup_id(lookup, i);
    }
    if (count == 0)
        return lookup_end(request, NULL);
    if (store_is_cluster())
        areas_note_cities();
    return store_records_find(request, json_keep(&request->arena, areas_with_drivers()),
                              (struct list){ ids, count }, lookup_on_found);
}

static struct next lookup_on_records(struct request *request, struct record *records)
{
    ((struct lookup *)request->state)->records = records;
    return store_is_cluster() ? lookup_everywhere(request, records) : lookup_end(request, NULL);
}

struct next await_records(struct request *request, struct list drivers, records_step then)
{
    lookup_begin(request, drivers, then);
    return store_records_read(request, drivers, lookup_on_records);
}

struct next await_records_anywhere(struct request *request, struct list drivers, records_step then)
{
    lookup_begin(request, drivers, then);
    return lookup_everywhere(request, ARENA_NEW(&request->arena, struct record, drivers.count));
}
