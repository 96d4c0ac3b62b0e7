/* Hashes numbers into positions. The city that suite/crowd.py creates surrounds them all. */
#include "crowd.h"

static const struct point centre = { 45, -30 }; /* mid-Atlantic, far from any real fleet */
static const double city_m = 40000, downtown_m = 10000, circle_m = 500, lap_m = 40;

static const double city_to_city_deg = 0.75;

static bool downtown;
static int64_t cities = 1;

const struct setting crowd_settings[] = {
    SETTING("downtown", downtown,
            "Keep every other driver, and every other search, to the central 10 by 10 km.",
            .optional = true, .flag_only = true),
    SETTING("cities", cities, "Deal the crowd out to so many cities, in a row to the east.",
            .fallback = "1", .flag_only = true, .min = 1, .max = 250),
    { 0 },
};

/* Hashes the seed with SplitMix64, and scales the result to [0, 1). */
static double fraction(uint64_t seed)
{
    uint64_t bits = (seed + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (double)((bits ^ bits >> 31) >> 11) / 0x1p53;
}

static struct point point_shift(struct point point, double north_m, double east_m)
{
    return (struct point){ point.lat + north_m / METRES_PER_DEGREE,
                           point.lon + east_m / (METRES_PER_DEGREE *
                                                 cos(centre.lat * RADIANS_PER_DEGREE)) };
}

struct point crowd_spot(uint64_t number)
{
    double side_m = downtown && number % 2 ? downtown_m : city_m;
    uint64_t city = number / 2 % cities;
    struct point middle = { centre.lat, centre.lon + city_to_city_deg * (double)city };
    return point_shift(middle, side_m * (fraction(3 * number) - 0.5),
                       side_m * (fraction(3 * number + 1) - 0.5));
}

/* In radians, anticlockwise from the east of the driver's spot. */
static double circle_angle(uint64_t driver, int64_t lap)
{
    return 2 * M_PI * fraction(3 * driver + 2) + (double)lap * lap_m / circle_m;
}

double crowd_heading_deg(uint64_t driver, int64_t lap)
{
    return 360 - fmod(circle_angle(driver, lap) / RADIANS_PER_DEGREE, 360);
}

struct point crowd_position(uint64_t driver, int64_t lap)
{
    double angle = circle_angle(driver, lap);
    return point_shift(crowd_spot(driver), circle_m * sin(angle), circle_m * cos(angle));
}
