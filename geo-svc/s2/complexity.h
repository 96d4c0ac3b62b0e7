/* Refuses rings that would take S2 quadratic time to merge. This header is for C++ only. */
#pragma once

#include <vector>

#include <s2/s1angle.h>
#include <s2/s2error.h>
#include <s2/s2point.h>

using Loop = std::vector<S2Point>;
using Loops = std::vector<Loop>;

/* Returns false, with a message for the boundary's author, if edges cross or crowd each other too
 * much. */
bool complexity_check(const Loops &loops, S1Angle snap_radius, S2Error *error);
