/* Takes lessons: batches of timed trips, from trip-svc or from `flagfall map learn`. */
#pragma once

#include "io/route.h"

extern const struct schema lesson_schema;

/* Replies with {speeds_revision, used, off_map, too_short, implausible}. A 202 says that the lesson
 * was put off, as when another is being learned, and that nothing has changed. */
struct next lesson_post(struct request *request, const void *input);
