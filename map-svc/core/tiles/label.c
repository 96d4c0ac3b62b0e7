/* Fits labels to lines, and tells whether two are in each other's way. */
#include "core/tiles/label.h"

#include <math.h>

#define CLEARANCE_PX 3.5
/* A label may stray this far from its line, and sag by this share of its width. */
#define STRAY_MAX_PX 2.5
#define SAG_MAX_SHARE 0.1

enum { FIT_SAMPLES = 10 };

double pixel_distance(struct pixel from, struct pixel to)
{
    return sqrt((to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y));
}

struct pixel label_point(const struct label *label, double along, double below)
{
    double slope = 2 * label->bend * along, stretch = sqrt(1 + slope * slope);
    double ahead = along - below * slope / stretch;
    double down = label->bend * along * along + below / stretch;
    return (struct pixel){ label->middle.x + ahead * label->heading.x - down * label->heading.y,
                           label->middle.y + ahead * label->heading.y + down * label->heading.x };
}

/* For clashes, a label is a row of discs that overlap by half. */
static double disc_radius(const struct label *label)
{
    return label->height / 2 + CLEARANCE_PX;
}

static int disc_count(const struct label *label)
{
    return 2 + (int)(label->width / disc_radius(label));
}

static double discs_half_span(const struct label *label)
{
    return fmax(0, label->width / 2 - label->height / 4);
}

static struct pixel disc_middle(const struct label *label, int index)
{
    double share = 2.0 * index / (disc_count(label) - 1) - 1;
    return label_point(label, share * discs_half_span(label), 0);
}

double label_reach(const struct label *label)
{
    double half = discs_half_span(label), sag = label->bend * half * half;
    return sqrt(half * half + sag * sag) + disc_radius(label);
}

static bool label_is_within(const struct label *label, struct pixel point, double distance)
{
    if (pixel_distance(label->middle, point) >= label_reach(label) + distance)
        return false;
    for (int i = 0; i < disc_count(label); i++)
        if (pixel_distance(disc_middle(label, i), point) < disc_radius(label) + distance)
            return true;
    return false;
}

bool labels_clash(const struct label *one, const struct label *other)
{
    double distance = pixel_distance(one->middle, other->middle);
    if (distance < fmin(one->repeat_px, other->repeat_px) && g_strcmp0(one->text, other->text) == 0)
        return true;
    if (distance >= label_reach(one) + label_reach(other))
        return false;
    for (int i = 0; i < disc_count(one); i++)
        if (label_is_within(other, disc_middle(one, i), disc_radius(one)))
            return true;
    return false;
}

struct pixel line_point(const struct measured_line *line, double distance)
{
    size_t low = 0, high = line->count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (line->distances[middle] <= distance)
            low = middle;
        else
            high = middle;
    }
    struct pixel from = line->points[low], to = line->points[high];
    double length = line->distances[high] - line->distances[low];
    double share = length > 0 ? (distance - line->distances[low]) / length : 0;
    return (struct pixel){ from.x + share * (to.x - from.x), from.y + share * (to.y - from.y) };
}

static bool label_stays_on(const struct label *label, const struct measured_line *line,
                           double distance)
{
    for (int i = 0; i <= FIT_SAMPLES; i++) {
        double along = label->width * ((double)i / FIT_SAMPLES - 0.5);
        if (pixel_distance(label_point(label, along, 0), line_point(line, distance + along)) >
            STRAY_MAX_PX)
            return false;
    }
    return true;
}

/* The curve is the parabola through the line's points at the label's middle and its two ends. */
bool label_follow(struct label *label, const struct measured_line *line, double distance)
{
    double half = label->width / 2;
    if (distance < half || distance + half > line->distances[line->count - 1])
        return false;
    struct pixel start = line_point(line, distance - half), end = line_point(line, distance + half);
    double chord = pixel_distance(start, end);
    if (chord <= half)
        return false;
    label->middle = line_point(line, distance);
    label->heading = (struct pixel){ (end.x - start.x) / chord, (end.y - start.y) / chord };
    double sag = (start.y - label->middle.y) * label->heading.x -
                 (start.x - label->middle.x) * label->heading.y;
    label->bend = sag / (half * half);
    return fabs(sag) <= SAG_MAX_SHARE * label->width && label_stays_on(label, line, distance);
}

void label_turn_upright(struct label *label)
{
    if (label->heading.x < 0) {
        label->heading = (struct pixel){ -label->heading.x, -label->heading.y };
        label->bend = -label->bend;
    }
}
