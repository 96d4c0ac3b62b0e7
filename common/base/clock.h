/* The two clocks: the wall's for times that people see, a steady one for durations. */
#pragma once

#include <stdint.h>

int64_t clock_wall_ms(void);
int64_t clock_steady_us(void);
/* For deadlines: cheaper to read, and only good to a few milliseconds. */
int64_t clock_steady_ms(void);
