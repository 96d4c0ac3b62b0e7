/* The routes that read a queue. Both take zone_id_schema. */
#pragma once

#include "io/http/router.h"

struct next queue_get(struct request *request, const void *input);
struct next queue_head_post(struct request *request, const void *input);
