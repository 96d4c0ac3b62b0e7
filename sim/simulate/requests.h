/* Every row of a trip file that says when and where somebody wanted a ride. */
#pragma once

#include "records/trip_file.h"

/* As trip_file_load(), but no row is judged by how long its ride took, since the graph says how
 * long it will take. Durations are 0, and every row that is left out counts as unreadable. */
struct trip_file *requests_load(const char *path, enum date_order order, char **fault);
