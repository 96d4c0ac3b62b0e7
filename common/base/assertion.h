/* ASSERT stops the process on a bug, in release builds too. No input may be able to trip one. */
#pragma once

#include <glib.h>

#define ASSERT(condition)                                                             \
    do {                                                                              \
        if (G_UNLIKELY(!(condition)))                                                 \
            g_assertion_message_expr(NULL, __FILE__, __LINE__, __func__, #condition); \
    } while (0)
