/* A Redis module that a daemon cannot work without. Every server is asked for it on connecting. */
#pragma once

struct redis_module {
    const char *file;
    const char *version_command; /* which takes no arguments, and returns a number */
    int version;
};

/* A server that lacks this version of the module is not used. If one is met while the daemon is
 * starting, the daemon stops with an error. Call this before the loop runs. */
void redis_require(const struct redis_module *module);

/* ---- The rest is for link.c and redis.c. Daemons do not use it. */

struct redis_link;

/* Asks a link's server, and blocks. Returns why the link cannot be used, for g_free(), or NULL. If
 * the module is the reason, it also sets `*module_fault` to the same text, interned. */
char *module_check(const struct redis_link *link, const char **module_fault);

/* Logs such a fault, and stops the daemon unless module_start_ended() has been called. */
void module_complain(const char *module_fault);
void module_start_ended(void);
