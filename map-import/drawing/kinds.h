/* What OpenStreetMap's tags mean for the drawing. */
#pragma once

#include "roads/layers/drawing.h"

/* Each returns DRAWING_NOTHING if the tags describe nothing of that sort which is drawn. */
enum drawing_kind area_kind(const char *const *tags);
enum drawing_kind line_kind(const char *const *tags);
enum drawing_kind place_kind(const char *const *tags);

/* As a feature stores it. */
int place_population(const char *const *tags);

/* Returns DRAWING_TUNNEL, DRAWING_GROUND, or the height of a bridge among others. */
int line_level(const char *const *tags);
