/* flagfall-buckets.so keeps drivers' records and geohash buckets inside Redis. This is the function
 * that Redis calls when it loads the file. */
#include "commands.h"
#include "type.h"

#define MODULE_NAME "flagfall"

enum { INTERFACE_VERSION = 1 };

/* Without this option, Redis stops when a saved area is cut short, even one given to RESTORE. */
enum { HANDLES_READ_ERRORS = 1 };

__attribute__((visibility("default"))) int RedisModule_OnLoad(struct context *context,
                                                              struct string **arguments, int count)
{
    if (!server_find_functions(context) || server.IsModuleNameBusy(MODULE_NAME))
        return SERVER_FAILED;
    server.SetModuleAttribs(context, MODULE_NAME, WIRE_VERSION, INTERFACE_VERSION);
    server.SetModuleOptions(context, HANDLES_READ_ERRORS);
    server.RegisterInfoFunc(context, commands_describe);
    return area_type_create(context) && commands_create(context) ? SERVER_OK : SERVER_FAILED;
}
