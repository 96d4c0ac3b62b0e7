/* The Bloom filter of the drivers whose states trip-svc has sent. */
#pragma once

#include <stdint.h>

/* The first bit is nobody's: it says that the filter is complete. */
enum { FILTER_COMPLETE_BIT = 0, FILTER_BITS_PER_DRIVER = 2 };

/* Returns the number of one of a driver's bits. */
int64_t filter_bit(const char *driver, int which);
