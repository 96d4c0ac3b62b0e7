/* Pango lays a text out at one large size, and the result is scaled like any other shape. */
#include "tiles/typesetter.h"

#include <pango/pangocairo.h>

enum {
    EM_PX = 64,
    WRAP_EMS = 9, /* the name of a place or an area is wrapped at this width */
    SIZES_KEPT_MAX = 20000,
};

/* Noto's lines are spaced for running text, which is too loose for a label. */
#define LINE_SPACING 0.85f

static const char *const face_fonts[FACE_COUNT] = {
    [FACE_PLAIN] = "Noto Sans, sans-serif",
    [FACE_BOLD] = "Noto Sans, sans-serif Bold",
    [FACE_ITALIC] = "Noto Sans, sans-serif Italic",
};

struct typesetter {
    PangoLayout *layouts[FACE_COUNT];
    cairo_t *tracing;  /* it only collects paths */
    GHashTable *sizes; /* by the kind's byte and the text */
};

#ifdef __SANITIZE_ADDRESS__
/* Fontconfig keeps offsets in place of pointers, so LeakSanitizer takes its live data for lost. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

static PangoContext *context_new(void)
{
    g_autoptr(PangoFontMap) fonts = pango_cairo_font_map_new();
    PangoContext *context = pango_font_map_create_context(fonts);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    return context;
}

static PangoLayout *layout_new(PangoContext *context, enum face face)
{
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string(face_fonts[face]);
    pango_font_description_set_absolute_size(font, EM_PX * PANGO_SCALE);
    PangoLayout *layout = pango_layout_new(context);
    pango_layout_set_font_description(layout, font);
    pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
    pango_layout_set_line_spacing(layout, LINE_SPACING);
    return layout;
}

struct typesetter *typesetter_new(void)
{
    struct typesetter *typesetter = g_new(struct typesetter, 1);
    PangoContext *context = context_new();
    for (enum face face = 0; face < FACE_COUNT; face++)
        typesetter->layouts[face] = layout_new(context, face);
    g_object_unref(context);
    /* Cairo drops the letters that are far outside a surface, so this one has no bounds. */
    cairo_surface_t *nowhere = cairo_recording_surface_create(CAIRO_CONTENT_ALPHA, NULL);
    typesetter->tracing = cairo_create(nowhere);
    cairo_surface_destroy(nowhere);
    typesetter->sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return typesetter;
}

static PangoLayout *typesetter_set(struct typesetter *typesetter, enum drawing_kind kind,
                                   const char *text)
{
    const struct name_style *style = &name_styles[kind];
    PangoLayout *layout = typesetter->layouts[style->face];
    g_autofree char *capitals = style->in_capitals ? g_utf8_strup(text, -1) : NULL;
    bool is_wrapped = !style_is_line(&shape_styles[kind]);
    pango_layout_set_width(layout, is_wrapped ? WRAP_EMS * EM_PX * PANGO_SCALE : -1);
    pango_layout_set_text(layout, capitals ?: text, -1);
    return layout;
}

static struct text_size layout_measure(PangoLayout *layout)
{
    PangoRectangle box;
    pango_layout_get_pixel_extents(layout, NULL, &box);
    if (pango_layout_get_unknown_glyphs_count(layout) > 0)
        return (struct text_size){ 0, 0 };
    return (struct text_size){ (float)box.width / EM_PX, (float)box.height / EM_PX * LINE_SPACING };
}

struct text_size typesetter_measure(struct typesetter *typesetter, enum drawing_kind kind,
                                    const char *text)
{
    g_autofree char *key = g_strconcat((char[]){ (char)kind, '\0' }, text, NULL);
    const struct text_size *known = g_hash_table_lookup(typesetter->sizes, key);
    if (known)
        return *known;
    if (g_hash_table_size(typesetter->sizes) >= SIZES_KEPT_MAX)
        g_hash_table_remove_all(typesetter->sizes);
    struct text_size size = layout_measure(typesetter_set(typesetter, kind, text));
    g_hash_table_insert(typesetter->sizes, g_steal_pointer(&key), g_memdup2(&size, sizeof size));
    return size;
}

cairo_path_t *typesetter_outline(struct typesetter *typesetter, enum drawing_kind kind,
                                 const char *text)
{
    PangoLayout *layout = typesetter_set(typesetter, kind, text);
    PangoRectangle box;
    pango_layout_get_pixel_extents(layout, NULL, &box);
    cairo_t *cairo = typesetter->tracing;
    cairo_identity_matrix(cairo);
    cairo_new_path(cairo);
    pango_cairo_layout_path(cairo, layout);
    cairo_translate(cairo, box.x + box.width / 2.0, box.y + box.height / 2.0);
    cairo_scale(cairo, EM_PX, EM_PX);
    return cairo_copy_path(cairo);
}
