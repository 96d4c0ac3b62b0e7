/* What every daemon does from start to exit. Its main() only describes it. */
#pragma once

#include "base/settings.h"
#include "io/route.h"

struct daemon {
    const char *name; /* whose row in deploy/daemons.txt gives its port and its stores */
    const char *summary;
    const struct setting *settings, *more_settings;
    const struct route *routes;
    bool (*is_ready)(void);      /* whether what it cannot work without is there */
    const char *unready;         /* what /readyz says when it is not */
    bool (*is_overloaded)(void); /* see router_add() */
    void (*start)(void);         /* starts its jobs */
    /* Called over and over while it stops, to put away what it holds. Returns whether all that is
     * done, but for requests in flight, which are waited for anyway. */
    bool (*drain)(void);
};

int daemon_main(const struct daemon *daemon, int argc, char **argv);
