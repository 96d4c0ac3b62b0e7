/* The gauges of what is waiting in the market's tables. */
#pragma once

#include "io/postgres/gauges.h"

extern const struct sql_gauges market_gauges;
