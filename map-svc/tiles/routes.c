/* Answers from the browser's copy or the cache if it can, and otherwise waits for a painter. The
 * route needs no token, so the router limits nothing here. */
#include "tiles/routes.h"

#include <sys/resource.h>

#include "api/metrics.h"
#include "io/process/job.h"
#include "io/process/worker.h"
#include "tiles/cache.h"
#include "tiles/queue.h"
#include "tiles/render.h"

enum { PAINTER_COUNT = 2, PAINTER_NICENESS = 10 };

/* A browser asks again after this long, so a new import shows within it. */
#define CACHE_CONTROL "public, max-age=60"

struct tile_input {
    int64_t z, x;
    const char *y;
};

static const struct field tile_fields[] = {
    FIELD(struct tile_input, z, .max = ZOOM_MAX),
    FIELD(struct tile_input, x, .max = (1 << ZOOM_MAX) - 1),
    FIELD(struct tile_input, y, .max = 16),
};
const struct schema tile_schema = SCHEMA(struct tile_input, tile_fields);

static void *drawing_layer_open(GBytes *bytes)
{
    return drawing_open(bytes);
}

const struct map_layer drawing_layer = { "drawing", drawing_layer_open,
                                         (void (*)(void *))drawing_free };

/* A painter draws one tile at a time. Its fonts are loaded for its first. */
struct painter {
    struct typesetter *typesetter;
    bool is_busy;
};

static struct painter painters[PAINTER_COUNT];

struct tile_order {
    struct tile tile;
    GArray *sheets;
    const char *etag, *cache_key;
    struct painter *painter;
    GBytes *image;
};

static struct metric drawn = { "flagfall_tiles_drawn_total", METRIC_COUNTER,
                               "Map tiles that were drawn, because the cache did not have them." };

static bool tile_parse(const struct tile_input *input, struct tile *tile)
{
    size_t digits = strspn(input->y, G_CSET_DIGITS);
    int64_t y = g_ascii_strtoll(input->y, NULL, 10), rows = 1 << input->z;
    bool is_doubled = strcmp(input->y + digits, "@2x.png") == 0;
    *tile = (struct tile){ input->z, { input->x, (int32_t)y }, is_doubled ? 2 : 1 };
    return digits > 0 && (is_doubled || strcmp(input->y + digits, ".png") == 0) &&
           input->x < rows && y < rows;
}

/* The tag changes with any map, with any city's box, and with the release, which has the style. */
static void order_take_maps(struct tile_order *order, struct arena *arena)
{
    const struct city_maps *maps = city_maps_hold(arena);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    order->sheets = arena_own(arena, g_array_new(false, false, sizeof(struct sheet)),
                              (GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < maps->count; i++) {
        const struct city_map *map = maps->maps[i];
        const struct drawing *drawing = city_map_layer(map, &drawing_layer);
        sheets_add(order->sheets, drawing, map->city_box, order->tile.zoom);
        g_checksum_update(sum, (const guchar *)&map->version, sizeof map->version);
        g_checksum_update(sum, (const guchar *)&map->city_box, sizeof map->city_box);
        g_checksum_update(sum, (const guchar *)&drawing->frame, sizeof drawing->frame);
    }
    const struct tile *tile = &order->tile;
    order->etag = arena_printf(arena, "\"%s-%.16s\"", FLAGFALL_VERSION, g_checksum_get_string(sum));
    order->cache_key = arena_printf(arena, "%s %d/%d/%d@%d", order->etag, tile->zoom, tile->cell.x,
                                    tile->cell.y, tile->scale);
}

/* Without an image, it tells the browser that its copy is good. */
static struct next reply_tile(struct request *request, GBytes *image)
{
    const struct tile_order *order = request->state;
    request_add_header(request, "ETag", order->etag);
    request_add_header(request, "Cache-Control", CACHE_CONTROL);
    if (!image)
        return reply_with(request, &(struct reply){ .status = 304 });
    return reply_with(request,
                      &(struct reply){ 200, PROBLEM_none, "image/png",
                                       g_bytes_get_data(image, NULL), g_bytes_get_size(image) });
}

/* Each task has a thread of its own, and niceness is a thread's. So routes go first for the CPU. */
static void tile_draw(struct request *request)
{
    struct tile_order *order = request->state;
    setpriority(PRIO_PROCESS, gettid(), PAINTER_NICENESS);
    if (!order->painter->typesetter)
        order->painter->typesetter = typesetter_new();
    order->image = tile_render(&order->tile, order->sheets, order->painter->typesetter);
}

static void painters_serve_queue(void);

static struct next tile_on_drawn(struct request *request)
{
    const struct tile_order *order = request->state;
    g_autoptr(GBytes) image = order->image;
    series_add(metric_series(&drawn), 1);
    tile_cache_put(order->cache_key, image);
    order->painter->is_busy = false;
    painters_serve_queue();
    return reply_tile(request, image);
}

/* While the request waited, its tile may have been drawn for another, or scrolled out of view. */
static struct next painter_take(struct painter *painter, struct request *request)
{
    struct tile_order *order = request->state;
    GBytes *cached = tile_cache_get(order->cache_key);
    if (cached)
        return reply_tile(request, cached);
    if (!request->owner)
        return reply_empty(request);
    order->painter = painter;
    painter->is_busy = true;
    return await_work(request, tile_draw, tile_on_drawn);
}

static void painters_serve_queue(void)
{
    for (struct painter *painter = painters; painter < painters + PAINTER_COUNT; painter++)
        for (struct request *request; !painter->is_busy && (request = tile_queue_pop());)
            painter_take(painter, request);
}

static struct next await_painter(struct request *request)
{
    struct request *refused = tile_queue_push(request);
    if (refused == request)
        return reply_problem(request, PROBLEM_overloaded, NULL);
    if (refused)
        reply_problem(refused, PROBLEM_overloaded, NULL);
    struct next waiting = request_wait(request);
    painters_serve_queue();
    return waiting;
}

struct next tile_get(struct request *request, const void *input)
{
    static GBytes *empty;
    struct tile_order *order = request->state = ARENA_NEW(&request->arena, struct tile_order, 1);
    if (!tile_parse(input, &order->tile))
        return reply_problem(request, PROBLEM_not_found, "There is no such tile.");
    if (!jobs_are_ready())
        return reply_problem(request, PROBLEM_unavailable, "The service is still starting.");
    order_take_maps(order, &request->arena);
    if (strstr(http_header(&request->http, HEADER_IF_NONE_MATCH) ?: "", order->etag))
        return reply_tile(request, NULL);
    if (!sheets_reach(order->sheets, order->tile.cell))
        return reply_tile(request, empty = empty ?: tile_render_empty());
    GBytes *cached = tile_cache_get(order->cache_key);
    return cached ? reply_tile(request, cached) : await_painter(request);
}

/* A counter that appears only with its first tile would hide that tile from rate(). */
void tiles_start(void)
{
    metric_series(&drawn);
}
