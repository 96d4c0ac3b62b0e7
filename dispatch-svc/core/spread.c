/* Pairs idle cars with the riders who are likely to come. */
#include "core/spread.h"

void spread_advise(const struct survey *survey)
{
    struct idler *idlers = survey->idlers.items;
    for (size_t i = 0; i < survey->idlers.count; i++)
        idlers[i].advised = false;
}
