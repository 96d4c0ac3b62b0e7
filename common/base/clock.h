/* The two clocks. The wall clock gives the times that people see. The steady clock never jumps, so
 * it measures durations and deadlines. */
#pragma once

#include <stdint.h>

int64_t clock_wall_ms(void);
int64_t clock_steady_us(void);
/* This one is cheaper to read, but only accurate to a few milliseconds, which suits deadlines. */
int64_t clock_steady_ms(void);
