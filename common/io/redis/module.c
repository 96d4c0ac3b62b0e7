/* Tells a missing module from one of another version, and from a user who may not call it. */
#include "io/redis/module.h"

#include <unistd.h>

#include "base/log.h"
#include "io/redis/link.h"

static const struct redis_module *required;
static bool has_started;

void redis_require(const struct redis_module *module)
{
    required = module;
}

void module_start_ended(void)
{
    has_started = true;
}

/* Returns what follows the server's name in the sentence, or NULL if the module is not at fault. */
static char *reply_module_fault(const redisReply *reply)
{
    if (reply->type == REDIS_REPLY_INTEGER && reply->integer != required->version)
        return g_strdup_printf("has version %lld of the module %s, but version %d is needed. "
                               "Restart it with the file that came with this daemon.",
                               reply->integer, required->file, required->version);
    if (reply->type == REDIS_REPLY_ERROR && g_str_has_prefix(reply->str, "ERR unknown command"))
        return g_strdup_printf("lacks the module %s. Add 'loadmodule /usr/lib/flagfall/%s' to its "
                               "settings, with the path that the file has there, and restart it.",
                               required->file, required->file);
    if (reply->type == REDIS_REPLY_ERROR && g_str_has_prefix(reply->str, "NOPERM"))
        return g_strdup_printf("does not let this user call the module %s. Give the user the "
                               "commands that Flagfall's users.acl lists.",
                               required->file);
    return NULL;
}

char *module_check(const struct redis_link *link, const char **module_fault)
{
    if (!required)
        return NULL;
    redisReply *reply = redisCommand(link->context, "%s", required->version_command);
    if (!reply)
        return g_strdup(link->context->errstr);
    g_autofree char *wrong = reply_module_fault(reply);
    char *fault = wrong ? g_strdup_printf("Redis at %s:%d %s", link->host, link->port, wrong)
                  : reply->type == REDIS_REPLY_ERROR ? g_strdup(reply->str)
                                                     : NULL;
    *module_fault = wrong ? g_intern_string(fault) : NULL;
    freeReplyObject(reply);
    return fault;
}

void module_complain(const char *module_fault)
{
    log_error("wrong_redis_module", "cause", module_fault);
    if (!has_started)
        _exit(EXIT_FAILURE);
}
