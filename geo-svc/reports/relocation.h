/* The slow path of a report, for a driver of whom its area has no settled record. That is their
 * first report, or their first from across a border. */
#pragma once

#include "reports/pending_report.h"

/* Moves the driver's home to the report's area, and copies their state into the record there. The
 * request's state must be its struct pending_report, whose fix has been stored. */
struct next await_relocation(struct request *request, relocation_step then);
