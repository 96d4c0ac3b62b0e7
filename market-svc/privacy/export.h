/* Exporting the data that is held about a person. */
#pragma once

#include "io/request.h"

struct next person_export(struct request *request, const void *input);
