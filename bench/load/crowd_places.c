/* crowd-places: prints where each driver of the crowd is after so many reports, so that a benchmark
 * can check what geo-svc stored. */
#include <stdio.h>
#include <stdlib.h>

#include "base/settings.h"
#include "crowd.h"

int main(int argc, char **argv)
{
    int64_t drivers = 0;
    int64_t reports = 0;
    const struct setting settings[] = {
        SETTING("drivers", drivers, "Drivers who report in turn.", .flag_only = true, .min = 1,
                .max = 1e7),
        SETTING("reports", reports, "Reports sent so far.", .flag_only = true, .min = 1,
                .max = 1e15),
        { 0 },
    };
    settings_load(&(struct program){ "crowd-places", "Prints {driver: {lat, lon}}.",
                                     .tables = { settings, crowd_settings } },
                  argc, argv);

    int64_t first = reports > drivers ? reports - drivers : 0;
    for (int64_t number = first; number < reports; number++) {
        struct point point = crowd_position(number % drivers, number / drivers);
        printf("%c\"" CROWD_ID_PREFIX "%lld\":{\"lat\":%.7f,\"lon\":%.7f}",
               number == first ? '{' : ',', (long long)(number % drivers), point.lat, point.lon);
    }
    return puts("}") < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
