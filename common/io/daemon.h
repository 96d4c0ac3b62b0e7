/* Everything that daemons have in common, from start to exit. A daemon's main() only fills in this
 * description, and calls daemon_main(). */
#pragma once

#include "base/settings.h"
#include "io/route.h"

struct daemon {
    const char *name; /* whose row in deploy/daemons.txt gives its port and its stores */
    const char *summary;
    const struct setting *settings, *more_settings;
    const struct route *routes;
    bool has_driver_port;
    bool (*is_ready)(void);      /* whether the stores that it cannot work without are there */
    const char *unready;         /* what /readyz says when they are not */
    bool (*is_overloaded)(void); /* see router_add() */
    void (*start)(void);         /* starts the daemon's own jobs */
    /* If set, this is called repeatedly while the daemon stops, to save what it holds in memory. It
     * returns whether that is done. Requests in flight are waited for in any case. */
    bool (*drain)(void);
};

int daemon_main(const struct daemon *daemon, int argc, char **argv);
