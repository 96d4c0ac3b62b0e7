/* Repairs an outline's rings and merges them into one polygon. C++ only. */
#pragma once

#include <s2/s2error.h>
#include <s2/s2latlng.h>
#include <s2/s2lax_polygon_shape.h>

#include "core/boundaries/outline.h"

/* The point must be valid. */
inline S2Point point_to_s2(struct point point)
{
    return S2LatLng::FromDegrees(point.lat, point.lon).ToPoint();
}

/* The error's text is meant for the boundary's author. */
bool outline_merge(const struct outline &outline, S2LaxPolygonShape *polygon, S2Error *error);
