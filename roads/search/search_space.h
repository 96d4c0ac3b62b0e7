/* A search climbs the hierarchy from one end of a drive. The best route is where the searches from
 * its two ends meet with the least weight. */
#pragma once

#include "base/arena.h"
#include "roads/hierarchy/road_metric.h"
#include "roads/search/snap.h"

/* The weight of a drive between the search's own end and the start of a lane. */
struct label {
    uint32_t lane, weight;
};

/* A label that a search begins with, and the spot and the lane of it that it comes from. */
struct seed {
    struct label label;
    uint32_t spot, spot_lane;
};

/* Returns an array of struct seed. An origin's are on the lanes that follow its own, so that a
 * drive round the block to just behind the start is a route like any other. */
GArray *snap_seeds(const struct road_metric *metric, const struct snap *snap, enum drive_end end);

struct search_space {
    struct snap snap;
    const struct seed *seeds;
    size_t seed_count;
    const struct label *labels; /* by rising lane */
    size_t count;
};

/* It lasts as long as the arena. */
struct search_space *search_space_new(const struct road_metric *metric, const struct snap *snap,
                                      enum drive_end end, struct arena *arena);

struct meeting {
    uint32_t weight; /* NO_WAY if there is no route */
    uint32_t lane;
    /* The labels that meet. They are NULL if the drive stays on the one lane, between two spots. */
    const struct label *labels[2];
    const struct street_spot *spots[2];
};

/* Finds the best drive that takes no turn. */
struct meeting snaps_meet(const struct road_metric *metric, const struct snap *from,
                          const struct snap *to);

/* Finds the best drive of all. */
struct meeting search_spaces_meet(const struct road_metric *metric, const struct search_space *from,
                                  const struct search_space *to);
