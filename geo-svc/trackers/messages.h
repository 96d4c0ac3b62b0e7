/* The route that takes the messages of phone trackers. */
#pragma once

#include "io/request.h"

struct next track_post(struct request *request, const void *input);
