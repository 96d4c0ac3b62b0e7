/* Reading and repairing take up to seconds, and so run on a worker. */
#include "boundary.h"

#include "core/outline.h"
#include "io/worker.h"
#include "s2/shape.h"

struct building {
    json_t *boundary;
    shape_step then;
    json_t *shape;
    char *fault;
};

static void building_run(struct request *request)
{
    struct building *building = request->state;
    struct outline *outline = outline_read(building->boundary, &building->fault);
    struct shape *shape = outline ? shape_build(outline, &building->fault) : NULL;
    arena_own(&request->arena, outline, (GDestroyNotify)outline_free);
    arena_own(&request->arena, shape, (GDestroyNotify)shape_free);
    arena_own(&request->arena, building->fault, g_free);
    if (!shape)
        return;
    size_t size = 0;
    g_autofree void *bytes = shape_encode(shape, &size);
    g_autofree char *encoded = g_base64_encode(bytes, size);
    building->shape = json_keep(&request->arena, json_string(encoded));
}

static struct next building_on_done(struct request *request)
{
    const struct building *building = request->state;
    return building->fault ? reply_problem(request, PROBLEM_invalid_boundary, building->fault)
                           : building->then(request, building->shape);
}

struct next await_shape(struct request *request, json_t *boundary, shape_step then)
{
    if (!boundary)
        return then(request, NULL);
    struct building *building = request->state = ARENA_NEW(&request->arena, struct building, 1);
    *building = (struct building){ boundary, then };
    return await_work(request, building_run, building_on_done);
}
