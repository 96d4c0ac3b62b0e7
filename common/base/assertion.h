/* The always-on check for bugs. Input must never be able to reach one. */
#pragma once

#include <glib.h>

#define ASSERT(condition)                                                             \
    do {                                                                              \
        if (G_UNLIKELY(!(condition)))                                                 \
            g_assertion_message_expr(NULL, __FILE__, __LINE__, __func__, #condition); \
    } while (0)
