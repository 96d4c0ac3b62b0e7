/* A label is a text along a gentle curve. Lengths are in pixels of the whole world at one zoom, so
 * a label is the same whichever tile asks for it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { TILE_PX = 256 };

/* No part of a label, with the space that it keeps clear, is further than this from its middle. */
enum { LABEL_REACH_PX = TILE_PX / 2 };

/* From the north-west corner of the world. */
struct pixel {
    double x, y;
};

double pixel_distance(struct pixel from, struct pixel to);

struct label {
    struct pixel middle;
    struct pixel heading; /* of length 1 */
    double bend;          /* at u along its heading, the curve is bend * u * u lower */
    double width, height;
    uint64_t priority; /* the higher wins */
    const char *text;  /* NULL for an arrow */
    double repeat_px;  /* how far off the same text must stay: TILE_PX at most */
    int style;         /* for whoever paints it */
};

/* Returns where a point of the text lies, given its distances to the right of the middle and
 * below it. */
struct pixel label_point(const struct label *label, double along, double below);

/* How far the label reaches from its middle. */
double label_reach(const struct label *label);

bool labels_clash(const struct label *one, const struct label *other);

/* A line, with the distance along it of each point. */
struct measured_line {
    const struct pixel *points;
    const double *distances;
    size_t count;
};

struct pixel line_point(const struct measured_line *line, double distance);

/* Lays a label, which has its width, on the line at this distance. Returns false if it would run
 * off the line's end, or if the line turns too sharply there. */
bool label_follow(struct label *label, const struct measured_line *line, double distance);

/* Turns a label round if it would be read upside down. */
void label_turn_upright(struct label *label);
