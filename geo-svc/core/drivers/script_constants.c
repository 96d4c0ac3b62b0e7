/* The table of constants that the scripts may use. */
#include "core/drivers/script_constants.h"

#include <glib.h>

#include "core/drivers/record.h"

// clang-format off
#define CONSTANT(name) { "@" #name "@", name }
// clang-format on

static const struct {
    const char *name;
    int64_t value;
} constants[] = {
    CONSTANT(TIME_SIZE),       CONSTANT(DEGREES_SIZE),     CONSTANT(STEPS_PER_DEGREE),
    CONSTANT(FIX_CELL_OFFSET), CONSTANT(FIX_POINT_OFFSET), CONSTANT(FIX_SIZE),
    CONSTANT(KIND_SIZE),       CONSTANT(STATE_SIZE),       CONSTANT(BUCKET_COARSEST),
    CONSTANT(BUCKET_FINE),     CONSTANT(DRIVER_SETTLED),   CONSTANT(DRIVER_AVAILABLE),
    CONSTANT(DRIVER_HAS_WORK), CONSTANT(DRIVER_IN_PART),   CONSTANT(FIX_AHEAD_TRUSTED_MS),
    CONSTANT(PACKED_TIME_END),
};

char *script_constants_fill(const char *script)
{
    GString *text = g_string_new(script);
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++) {
        g_autofree char *value = g_strdup_printf("%" G_GINT64_FORMAT, constants[i].value);
        g_string_replace(text, constants[i].name, value, 0);
    }
    return g_string_free(text, false);
}
