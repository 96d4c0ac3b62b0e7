/* Builds shapes on a worker, since reading and repairing a boundary can take seconds. */
#include "cities/boundary.h"

#include <math.h>

#include "core/boundaries/outline.h"
#include "io/process/worker.h"

struct shape_task {
    json_t *boundary;
    shape_step then;
    json_t *shape;
    char *fault;
};

static void shape_task_run(struct request *request)
{
    struct shape_task *shape_task = request->state;
    struct outline *outline = outline_read(shape_task->boundary, &shape_task->fault);
    struct shape *shape = outline ? shape_build(outline, &shape_task->fault) : NULL;
    arena_own(&request->arena, outline, (GDestroyNotify)outline_free);
    arena_own(&request->arena, shape, (GDestroyNotify)shape_free);
    arena_own(&request->arena, shape_task->fault, g_free);
    if (!shape)
        return;
    size_t size = 0;
    g_autofree void *bytes = shape_encode(shape, &size);
    g_autofree char *encoded = g_base64_encode(bytes, size);
    shape_task->shape = json_keep(&request->arena, json_string(encoded));
}

static struct next shape_task_on_done(struct request *request)
{
    const struct shape_task *shape_task = request->state;
    return shape_task->fault ? reply_problem(request, PROBLEM_invalid_boundary, shape_task->fault)
                             : shape_task->then(request, shape_task->shape);
}

struct next await_shape(struct request *request, json_t *boundary, shape_step then)
{
    if (!boundary)
        return then(request, NULL);
    struct shape_task *shape_task = request->state =
        ARENA_NEW(&request->arena, struct shape_task, 1);
    *shape_task = (struct shape_task){ boundary, then };
    return await_work(request, shape_task_run, shape_task_on_done);
}

struct shape *shape_of_stored(const char *encoded)
{
    size_t size = 0;
    g_autofree void *bytes = g_base64_decode(encoded, &size);
    return shape_decode(bytes, size);
}

char *text_with_extent(json_t *settings, const struct shape *shape)
{
    struct box box = shape_box(shape);
    json_auto_t *shown = json_copy(settings);
    json_object_set_new(shown, "area_km2", json_real(round(shape_area_m2(shape) / 1e3) / 1e3));
    json_object_set_new(shown, "bbox",
                        json_pack("[f, f, f, f]", box.west, box.south, box.east, box.north));
    return json_text(shown);
}
