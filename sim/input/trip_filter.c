/* Each filter moves the trips that it keeps to the front of the array, and truncates it. */
#include "input/trip_filter.h"

static int64_t trip_day(const struct trip_file *file, size_t index)
{
    return trip_file_at(file, index)->pickup_s / DAY_S;
}

int64_t trip_file_busiest_day(const struct trip_file *file)
{
    int64_t busiest = 0;
    for (size_t i = 0, count = 0, most = 0; i < file->trips->len; i++) {
        count = i > 0 && trip_day(file, i) == trip_day(file, i - 1) ? count + 1 : 1;
        if (count > most) {
            most = count;
            busiest = trip_day(file, i);
        }
    }
    return busiest;
}

static void trip_move(struct trip_file *file, size_t from, size_t to)
{
    g_array_index(file->trips, struct trip_record, to) = *trip_file_at(file, from);
}

static void trips_truncate(struct trip_file *file, size_t count, enum skip reason)
{
    file->skipped[reason] += file->trips->len - count;
    g_array_set_size(file->trips, count);
}

void trip_file_keep_day(struct trip_file *file, int64_t day)
{
    size_t kept = 0;
    for (size_t i = 0; i < file->trips->len; i++)
        if (trip_day(file, i) == day)
            trip_move(file, i, kept++);
    trips_truncate(file, kept, SKIP_OTHER_DAY);
}

void trip_file_keep_first(struct trip_file *file, int64_t span_s)
{
    size_t kept = 0;
    while (kept < file->trips->len &&
           trip_file_at(file, kept)->pickup_s < trip_file_at(file, 0)->pickup_s + span_s)
        kept++;
    trips_truncate(file, kept, SKIP_OVER_LIMIT);
}

void trip_file_thin(struct trip_file *file, size_t limit)
{
    size_t kept = MIN(limit, file->trips->len);
    for (size_t i = 0; i < kept; i++)
        trip_move(file, i * file->trips->len / kept, i);
    trips_truncate(file, kept, SKIP_OVER_LIMIT);
}
