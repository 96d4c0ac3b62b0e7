/* The drivers' apps of load-city. */
#pragma once

#include <stdint.h>

void drivers_open(void);

/* Places the report with this number. The drivers report in turn. */
void driver_report(int64_t number, int64_t due_us);

/* Opens the stream of the driver with this number. */
void driver_listen(int64_t number, int64_t due_us);

/* How many drivers have an offer or a trip in hand, and how many have lost their stream. */
int64_t drivers_busy(void);
int64_t drivers_cut_off(void);
