/* Keeps the cells as a tree, and searches it from the top, nearest part first. */
#include "buckets.h"

#include "server.h"

/* The smallest cell is about 300 m by 150 m, and is never split however full it is. It is made of
 * whole cells of BLUR_PRECISION, so a driver's blurred point is in the same bucket as the true one.
 */
enum { HASH_BITS = 5 * BLUR_PRECISION, DEPTH_MAX = HASH_BITS / 2 };

/* Far less than a full bucket, so that a few drivers cannot split and join one over and over. */
enum { JOIN_AT = 24 };

/* Rounding a cell's freshest time up spares most reports the writing of it. */
enum { FRESHEST_STEP_MS = 2000 };

/* Only this many members are asked whether they have the traits of one who has left. */
enum { TRAITS_LOOK_MAX = 4 * BUCKET_FULL };

/* Returns the bits of the smallest cell that holds the point. */
static uint64_t point_bits(struct point point)
{
    return geohash_encode(point, BLUR_PRECISION).bits >> (HASH_BITS - 2 * DEPTH_MAX);
}

static uint64_t bits_at_depth(uint64_t finest_bits, int depth)
{
    return finest_bits >> 2 * (DEPTH_MAX - depth);
}

static bool cell_holds(const struct cell *cell, uint64_t finest_bits)
{
    return cell->bits == bits_at_depth(finest_bits, cell->depth);
}

static struct cell *cell_new(struct buckets *buckets, struct cell *parent, uint64_t bits)
{
    struct cell *cell = server.Calloc(1, sizeof *cell);
    *cell = (struct cell){ bits, .depth = parent ? parent->depth + 1 : 0, .parent = parent };
    buckets->bytes += sizeof *cell;
    return cell;
}

static void bucket_resize(struct buckets *buckets, struct cell *bucket, size_t room)
{
    buckets->bytes += (room - bucket->room) * sizeof(struct member);
    bucket->members = server.Realloc(bucket->members, room * sizeof(struct member));
    bucket->room = room;
}

static void cell_free(struct buckets *buckets, struct cell *cell)
{
    if (!cell)
        return;
    for (int i = 0; cell->is_split && i < CELL_PARTS; i++)
        cell_free(buckets, cell->parts[i]);
    if (!cell->is_split) {
        buckets->bytes -= cell->room * sizeof(struct member);
        server.Free(cell->members);
    }
    buckets->bytes -= sizeof *cell;
    server.Free(cell);
}

void buckets_clear(struct buckets *buckets)
{
    cell_free(buckets, buckets->world);
    buckets->world = NULL;
}

static void bucket_append(struct buckets *buckets, struct cell *bucket, struct member member)
{
    if (bucket->count == bucket->room)
        bucket_resize(buckets, bucket, bucket->room + bucket->room / 4 + 4);
    member.driver->bucket = bucket;
    member.driver->place = bucket->count;
    bucket->members[bucket->count++] = member;
    bucket->traits |= member.traits;
}

/* Returns the part of a split cell that holds the smallest cell with these bits. */
static struct cell *cell_part(struct buckets *buckets, struct cell *cell, uint64_t finest_bits)
{
    uint64_t bits = bits_at_depth(finest_bits, cell->depth + 1);
    struct cell **part = &cell->parts[bits % CELL_PARTS];
    if (!*part)
        *part = cell_new(buckets, cell, bits);
    return *part;
}

static void bucket_split(struct buckets *buckets, struct cell *cell)
{
    struct member *members = cell->members;
    buckets->bytes -= cell->room * sizeof *members;
    cell->is_split = true;
    memset(cell->parts, 0, sizeof cell->parts);
    for (const struct member *member = members; member < members + cell->count; member++) {
        struct cell *part = cell_part(buckets, cell, point_bits(point_unpacked(member->point)));
        part->freshest_ms = cell->freshest_ms;
        bucket_append(buckets, part, *member);
    }
    server.Free(members);
}

static void bucket_take_from(struct buckets *buckets, struct cell *bucket, const struct cell *cell)
{
    for (int i = 0; cell->is_split && i < CELL_PARTS; i++)
        if (cell->parts[i])
            bucket_take_from(buckets, bucket, cell->parts[i]);
    for (size_t i = 0; !cell->is_split && i < cell->count; i++)
        bucket_append(buckets, bucket, cell->members[i]);
}

static void cell_join(struct buckets *buckets, struct cell *cell)
{
    const struct cell split = *cell;
    *cell = (struct cell){ split.bits, .depth = split.depth, .freshest_ms = split.freshest_ms,
                           .parent = split.parent };
    bucket_take_from(buckets, cell, &split);
    for (int i = 0; i < CELL_PARTS; i++)
        cell_free(buckets, split.parts[i]);
}

static void bucket_note_fix(struct cell *bucket, const struct fix *fix)
{
    int64_t time_ms = (fix_freshness_ms(fix) / FRESHEST_STEP_MS + 1) * FRESHEST_STEP_MS;
    for (struct cell *cell = bucket; cell && cell->freshest_ms < time_ms; cell = cell->parent)
        cell->freshest_ms = time_ms;
}

/* Adds a member to the right bucket under `cell`, and counts them from there down. */
static void cell_add(struct buckets *buckets, struct cell *cell, struct member member,
                     const struct fix *fix)
{
    uint64_t bits = point_bits(fix->point);
    for (;; cell = cell_part(buckets, cell, bits)) {
        if (!cell->is_split && (cell->count < BUCKET_FULL || cell->depth == DEPTH_MAX))
            break;
        if (!cell->is_split)
            bucket_split(buckets, cell);
        cell->count++;
        cell->traits |= member.traits;
    }
    bucket_append(buckets, cell, member);
    bucket_note_fix(cell, fix);
}

/* Returns those of the traits that nobody in the cell has any longer. */
static uint64_t cell_lost_traits(const struct cell *cell, uint64_t traits)
{
    for (int i = 0; cell->is_split && traits && i < CELL_PARTS; i++)
        traits &= cell->parts[i] ? ~cell->parts[i]->traits : UINT64_MAX;
    for (size_t i = 0; !cell->is_split && traits && i < cell->count; i++)
        traits &= i < TRAITS_LOOK_MAX ? ~cell->members[i].traits : 0;
    return traits;
}

static struct member bucket_take(struct buckets *buckets, struct cell *bucket, size_t place)
{
    struct member member = bucket->members[place];
    bucket->members[place] = bucket->members[bucket->count - 1];
    bucket->members[place].driver->place = place;
    member.driver->bucket = NULL;
    if (bucket->count < bucket->room / 4)
        bucket_resize(buckets, bucket, bucket->room / 2);
    return member;
}

/* Takes a driver out of their bucket, and out of the counts of the cells below `above`, or of all
 * cells if that is NULL. */
static struct member driver_unfile(struct buckets *buckets, const struct driver *driver,
                                   const struct cell *above)
{
    struct cell *cell = driver->bucket;
    struct member member = bucket_take(buckets, cell, driver->place);
    uint64_t lost = member.traits;
    while (cell != above) {
        struct cell *parent = cell->parent;
        cell->count--;
        lost = cell_lost_traits(cell, lost);
        cell->traits &= ~lost;
        if (cell->count == 0) {
            *(parent ? &parent->parts[cell->bits % CELL_PARTS] : &buckets->world) = NULL;
            cell_free(buckets, cell);
        } else if (cell->is_split && cell->count <= JOIN_AT) {
            cell_join(buckets, cell);
        }
        cell = parent;
    }
    return member;
}

void buckets_remove(struct buckets *buckets, struct driver *driver)
{
    if (driver->bucket)
        driver_unfile(buckets, driver, NULL);
}

void buckets_refile(struct buckets *buckets, struct driver *driver)
{
    struct record record;
    record_unpack(driver->record, RECORD_SIZE, &record);
    buckets_remove(buckets, driver);
    if (!(record.state.flags & DRIVER_AVAILABLE))
        return;
    if (!buckets->world)
        buckets->world = cell_new(buckets, NULL, 0);
    struct member member = { fix_packed_point(driver->record), state_traits(&record.state),
                             driver };
    cell_add(buckets, buckets->world, member, &record.fix);
}

/* A driver who changes bucket is taken out, and put back, only below the smallest cell that holds
 * both the old point and the new. */
void buckets_move(struct buckets *buckets, struct driver *driver, const struct fix *fix)
{
    struct cell *cell = driver->bucket;
    if (!cell)
        return;
    cell->members[driver->place].point = fix_packed_point(driver->record);
    uint64_t bits = point_bits(fix->point);
    while (!cell_holds(cell, bits))
        cell = cell->parent;
    if (cell == driver->bucket) {
        bucket_note_fix(cell, fix);
        return;
    }
    struct member member = driver_unfile(buckets, driver, cell);
    cell_add(buckets, cell_part(buckets, cell, bits), member, fix);
}

/* A driver's way through the tree: up from their bucket, and down to the new one. */
struct way {
    const struct cell *cell;
    uint64_t bits;
};

/* Takes one step, and begins to fetch what the next will read. Returns false at the end. */
static bool way_step(struct way *way)
{
    const struct cell *cell = way->cell;
    if (!cell_holds(cell, way->bits)) {
        way->cell = cell->parent;
    } else if (cell->is_split) {
        way->cell = cell->parts[bits_at_depth(way->bits, cell->depth + 1) % CELL_PARTS];
    } else {
        __builtin_prefetch(cell->members + cell->count);
        return false;
    }
    __builtin_prefetch(way->cell);
    return way->cell != NULL;
}

void buckets_fetch(const struct driver *const *drivers, const char *const *fixes, size_t count)
{
    struct way ways[FETCHED_AT_ONCE];
    size_t going = 0;
    for (size_t i = 0; i < count; i++) {
        const struct cell *bucket = drivers[i] ? drivers[i]->bucket : NULL;
        if (!bucket)
            continue;
        __builtin_prefetch(bucket->members + drivers[i]->place);
        struct way way = { bucket, point_bits(point_unpacked(fix_packed_point(fixes[i]))) };
        if (cell_holds(bucket, way.bits))
            continue;
        __builtin_prefetch(bucket->members);
        __builtin_prefetch(bucket->members + bucket->count - 1);
        ways[going++] = way;
    }
    while (going > 0)
        for (size_t i = going; i-- > 0;)
            if (!way_step(&ways[i]))
                ways[i] = ways[--going];
}

/* The members who may do are picked first, so that their records are fetched from memory side by
 * side. */
static void members_search(const struct member *members, size_t count, struct search *search)
{
    const struct member *picked[BUCKET_FULL];
    size_t picked_count = 0;
    for (const struct member *member = members; member < members + count; member++)
        if (search_may_want(search, member->traits) && search_may_reach(search, member->point)) {
            driver_fetch(member->driver);
            picked[picked_count++] = member;
        }
    for (size_t i = 0; i < picked_count; i++)
        if (search_may_reach(search, picked[i]->point))
            search_consider(search, picked[i]->driver->id, picked[i]->driver->record);
}

/* Of a part's two bits, the first picks the eastern half and the second the northern. */
static struct box box_part(struct box box, int index)
{
    *(index & 2 ? &box.west : &box.east) = (box.west + box.east) / 2;
    *(index & 1 ? &box.south : &box.north) = (box.south + box.north) / 2;
    return box;
}

static size_t cell_search(const struct cell *cell, struct box box, struct search *search)
{
    if (!search_may_want(search, cell->traits) || cell->freshest_ms < search->fresh_since_ms)
        return 0;
    if (!cell->is_split) {
        for (size_t i = 0; i < cell->count; i += BUCKET_FULL)
            members_search(cell->members + i, MIN(BUCKET_FULL, (size_t)cell->count - i), search);
        return cell->count;
    }

    double gaps[CELL_PARTS];
    for (int i = 0; i < CELL_PARTS; i++) {
        __builtin_prefetch(cell->parts[i]);
        gaps[i] = cell->parts[i] ? search_gap(search, box_part(box, i)) : INFINITY;
    }
    for (size_t read = 0;;) {
        int nearest = 0;
        for (int i = 1; i < CELL_PARTS; i++)
            nearest = gaps[i] < gaps[nearest] ? i : nearest;
        if (gaps[nearest] > search->gap_max)
            return read;
        gaps[nearest] = INFINITY;
        read += cell_search(cell->parts[nearest], box_part(box, nearest), search);
    }
}

size_t buckets_search(const struct buckets *buckets, struct search *search)
{
    struct box world = { -90, -180, 90, 180 };
    return buckets->world ? cell_search(buckets->world, world, search) : 0;
}
