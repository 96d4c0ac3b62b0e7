/* Erasing a person from every daemon. */
#pragma once

#include "api/schema.h"
#include "io/request.h"

extern const struct schema erase_schema;

/* The file that lists the erasures, so that they can be repeated after a backup is restored. */
extern const char *erasure_record_path;

struct next person_erase(struct request *request, const void *input);
