/* Converts between a drawing's points and the world's pixels, and finds what lies where. */
#include "tiles/sheets.h"

struct pixel_box sheet_pixel_box(const struct sheet *sheet, struct map_box box)
{
    return (struct pixel_box){
        sheet_pixel(sheet, (struct map_point){ box.most.lat, box.least.lon }),
        sheet_pixel(sheet, (struct map_point){ box.least.lat, box.most.lon }),
    };
}

struct pixel_box cell_box(struct cell cell, double margin_px)
{
    struct pixel corner = { (double)cell.x * TILE_PX, (double)cell.y * TILE_PX };
    return (struct pixel_box){ { corner.x - margin_px, corner.y - margin_px },
                               { corner.x + TILE_PX + margin_px, corner.y + TILE_PX + margin_px } };
}

static bool pixel_boxes_meet(struct pixel_box one, struct pixel_box other)
{
    return one.least.x <= other.most.x && one.most.x >= other.least.x &&
           one.least.y <= other.most.y && one.most.y >= other.least.y;
}

void sheets_add(GArray *sheets, const struct drawing *drawing, struct map_box city_box, int zoom)
{
    double world_px = ldexp(TILE_PX, zoom);
    struct map_box city = drawing_boxes_overlap(drawing->frame, drawing_project_box(city_box));
    if (!map_box_has(&drawing->frame, drawing->frame.least))
        return;
    for (int turn = -1; turn <= 1; turn++) {
        struct sheet sheet = { drawing,
                               world_px / DRAWING_WORLD_STEPS,
                               { (turn + 0.5) * world_px, world_px / 2 } };
        sheet.frame = sheet_pixel_box(&sheet, drawing->frame);
        sheet.city = sheet_pixel_box(&sheet, city);
        if (sheet.frame.most.x >= -TILE_PX && sheet.frame.least.x <= world_px + TILE_PX)
            g_array_append_val(sheets, sheet);
    }
}

bool sheets_reach(const GArray *sheets, struct cell cell)
{
    for (size_t i = 0; i < sheets->len; i++)
        if (pixel_boxes_meet(g_array_index(sheets, struct sheet, i).frame,
                             cell_box(cell, LABEL_REACH_PX)))
            return true;
    return false;
}

const struct sheet *sheets_claim(const GArray *sheets, size_t index, struct pixel_box *box)
{
    bool is_city = index < sheets->len;
    const struct sheet *sheet =
        &g_array_index(sheets, struct sheet, is_city ? index : index - sheets->len);
    *box = is_city ? sheet->city : sheet->frame;
    return sheet;
}

const struct sheet *sheets_owner(const GArray *sheets, struct pixel pixel)
{
    for (size_t i = 0; i < sheets_claim_count(sheets); i++) {
        struct pixel_box box;
        const struct sheet *sheet = sheets_claim(sheets, i, &box);
        if (pixel_boxes_meet(box, (struct pixel_box){ pixel, pixel }))
            return sheet;
    }
    return NULL;
}

static int32_t sheet_steps(const struct sheet *sheet, double pixels)
{
    return (int32_t)CLAMP(pixels / sheet->pixels_per_step, INT32_MIN, INT32_MAX);
}

/* It is a step larger all round, to make up for rounding. */
static struct map_box sheet_map_box(const struct sheet *sheet, struct pixel_box box)
{
    double step = sheet->pixels_per_step;
    return (struct map_box){ { sheet_steps(sheet, sheet->origin.y - box.most.y - step),
                               sheet_steps(sheet, box.least.x - sheet->origin.x - step) },
                             { sheet_steps(sheet, sheet->origin.y - box.least.y + step),
                               sheet_steps(sheet, box.most.x - sheet->origin.x + step) } };
}

void sheet_search(const struct sheet *sheet, const struct sheet_search *search)
{
    if (!pixel_boxes_meet(sheet->frame, search->box))
        return;
    const struct drawing *drawing = sheet->drawing;
    struct map_box box = sheet_map_box(sheet, search->box);
    for (size_t i = 0; i < drawing->block_count; i++) {
        const struct drawing_block *block = &drawing->blocks[i];
        if (!drawing_boxes_meet(&block->box, &box) || block->kind >= DRAWING_KIND_COUNT ||
            !search->is_wanted(block, search->zoom))
            continue;
        for (size_t j = block->first; j < block->first + block->count; j++)
            if (drawing_boxes_meet(&drawing->features[j].box, &box))
                search->visit(&drawing->features[j], search->context);
    }
}
