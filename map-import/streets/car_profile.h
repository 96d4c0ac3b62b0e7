/* What OpenStreetMap's tags mean for a car: where it may drive, and how fast. */
#pragma once

#include "map-import/osm/extract.h"
#include "roads/layers/streets.h"

/* In rising order of freedom. A restricted street may be used to reach or leave a place on it. */
enum access { ACCESS_CLOSED, ACCESS_RESTRICTED, ACCESS_OPEN };

enum way_verdict { WAY_NOT_A_STREET, WAY_NOT_FOR_CARS, WAY_CLOSED, WAY_DRIVABLE, WAY_VERDICTS };

/* The arrays are for driving along the way's nodes, and against them. */
struct street {
    enum way_verdict verdict;
    enum street_class street_class;
    enum access access[2];
    float speed_mps[2];
    bool is_tunnel;
    uint16_t name_hash;
};

struct street street_from_tags(const char *const *tags);

/* Whether a car may pass a node, which may be a barrier. */
enum access node_access(const char *const *tags);

/* The usual wait at a node, such as one with traffic lights. */
double node_delay_s(const char *const *tags);

/* The time lost at a junction by turning through this angle, from 0 to 180. */
double turn_delay_s(double degrees);
