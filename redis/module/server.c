/* Looks up Redis's functions. */
#include "server.h"

struct server server;

/* The first member of the context that a module is loaded with is the function that finds the
 * others. */
bool server_find_functions(struct context *context)
{
    int (*find)(const char *name, void *function) = *(int (**)(const char *, void *))context;
    int failures = 0;
#define SERVER_FIND(result, name, parameters) \
    failures += find("RedisModule_" #name, (void *)&server.name) != SERVER_OK;
    SERVER_FUNCTIONS(SERVER_FIND)
    return failures == 0;
}
