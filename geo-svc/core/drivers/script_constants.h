/* Gives the Lua scripts in redis/geo the figures that C defines, such as a record's layout.
 *
 * A script writes @NAME@ for the constant of that name, as an SQL function does. */
#pragma once

/* Returns the script with its constants filled in, for g_free(). */
char *script_constants_fill(const char *script);
