/* Fits a line to how slow the latest trips were, against the time at which they ended. Going by
 * when they began would make traffic look light, since of the trips that began lately only the
 * quick have ended. The line is carried forward, because a trip that begins now ends well after any
 * of them. */
#include "roads/learning/trend.h"

#include "roads/learning/witnesses.h"

static const double window_s = 45 * 60, half_life_s = 25 * 60;

/* The trend is half believed once this many trips show it. Its slope needs some 20 trips that are
 * spread over the window. */
static const double doubt_trips = 10, slope_doubt = 20 * 500 * 500;

struct trend_fit {
    const struct lesson *lesson;
    const struct lesson_outcome *outcome;
    bool stands_alone;
    double usual_s; /* how long the latest trips took, on average */
};

static struct moment moment_after(struct moment moment, int64_t seconds)
{
    return (struct moment){ moment.unix_s + seconds,
                            (int32_t)(((moment.week_s + seconds) % WEEK_S + WEEK_S) % WEEK_S) };
}

/* When the trip ended, in seconds from the window's end. */
static double fit_x(const struct trend_fit *fit, size_t index)
{
    const struct timed_trip *trip = &fit->lesson->trips[index];
    return (double)(trip->start.unix_s - fit->lesson->until_s) + trip->duration_s;
}

/* How much slower the trip was than these speeds expect of one that ends when it did. */
static double fit_y(const struct trend_fit *fit, size_t index, const struct speeds *speeds,
                    double unexplained)
{
    const struct timed_trip *trip = &fit->lesson->trips[index];
    struct moment usual_start = moment_after(trip->start, lround(trip->duration_s - fit->usual_s));
    double expected = fit->stands_alone ? 1 : speeds_week_factor(speeds, usual_start);
    return unexplained + log(speeds_week_factor(speeds, trip->start) / expected);
}

static double fit_weight(const struct trend_fit *fit, size_t index)
{
    double x = fit_x(fit, index);
    return x > 0 || x < -window_s ? 0 : fit->outcome->last[index].weight * exp2(x / half_life_s);
}

/* Returns 0 if too few people have ridden. */
static double fit_usual_s(const struct trend_fit *fit)
{
    struct witnesses witnesses = { 0 };
    double weight = 0, sum_s = 0;
    for (size_t i = 0; i < fit->lesson->count; i++) {
        if (fit_weight(fit, i) == 0)
            continue;
        witnesses_add(&witnesses, &fit->lesson->trips[i]);
        weight += fit_weight(fit, i);
        sum_s += fit_weight(fit, i) * fit->lesson->trips[i].duration_s;
    }
    return witnesses_are_enough(&witnesses) ? sum_s / weight : 0;
}

/* Adds points that have these sums once they are moved by `x` and `y`, and weighted. */
static void sums_add(struct trend_sums *sums, struct trend_sums more, double weight, double x,
                     double y)
{
    sums->weight += weight * more.weight;
    sums->x += weight * (more.x + x * more.weight);
    sums->y += weight * (more.y + y * more.weight);
    sums->xx += weight * (more.xx + 2 * x * more.x + x * x * more.weight);
    sums->xy += weight * (more.xy + x * more.y + y * more.x + x * y * more.weight);
}

/* Earlier lessons' trips count too. They were measured against the speeds of their day, so they are
 * moved by as much as this lesson has moved its own trips. */
static struct trend_sums fit_sums(const struct trend_fit *fit)
{
    const struct lesson_outcome *outcome = fit->outcome;
    struct trend_sums sums = { 0 };
    double y_before = 0;
    for (size_t i = 0; i < fit->lesson->count; i++) {
        double weight = fit_weight(fit, i);
        if (weight == 0)
            continue;
        sums_add(&sums, (struct trend_sums){ 1 }, weight, fit_x(fit, i),
                 fit_y(fit, i, outcome->after, outcome->last[i].residual));
        y_before += weight * fit_y(fit, i, outcome->before, outcome->first[i].target);
    }
    const struct recent_trend *earlier = &outcome->before->recent;
    double age_s = (double)(fit->lesson->until_s - earlier->unix_s);
    if (age_s <= window_s && fit->stands_alone == earlier->stands_alone)
        sums_add(&sums, earlier->sums, exp2(-age_s / half_life_s), -age_s,
                 (sums.y - y_before) / sums.weight);
    return sums;
}

struct recent_trend trend_find(const struct lesson *lesson, const struct lesson_outcome *outcome)
{
    struct trend_fit fit = { lesson, outcome };
    fit.usual_s = fit_usual_s(&fit);
    if (fit.usual_s == 0 || lesson->until_s < outcome->before->recent.unix_s)
        return outcome->before->recent;
    struct moment last = lesson->trips[lesson->count - 1].start;
    fit.stands_alone = !speeds_know_time(
        outcome->after, moment_after(last, lesson->until_s + HOUR_S - last.unix_s));
    struct trend_sums sums = fit_sums(&fit);
    double x = sums.x / sums.weight, y = sums.y / sums.weight;
    double slope = (sums.xy - sums.x * y) / (sums.xx - sums.x * x + slope_doubt);
    return (
        struct recent_trend){ lesson->until_s,  (float)(y + slope * (fit.usual_s - x)),
                              (float)slope,     (float)(sums.weight / (sums.weight + doubt_trips)),
                              fit.stands_alone, sums };
}
