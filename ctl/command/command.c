/* Reports a subcommand's failure. */
#include "command/command.h"

#include <stdio.h>

int command_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), message);
    return EXIT_FAILURE;
}
