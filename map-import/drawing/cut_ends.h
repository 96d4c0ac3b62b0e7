/* An extract cuts lines off at its edge, and may lack nodes or ways anywhere. These are the two
 * repairs: to bridge a short gap, and to go round by the frame, which is the box that cut them. */
#pragma once

#include "map-import/drawing/chains.h"

/* Joins the chains, also across each gap that is short, and shorter than the way to the frame. */
void chains_mend(GPtrArray *chains, const struct map_box *frame, bool are_directed);

/* Whether every chain is a ring, or has both its ends near the frame's edge or beyond it. */
bool chains_reach_frame(const GPtrArray *chains, const struct map_box *frame);

/* How far it is, going clockwise, between the places on the frame that are nearest to two points.
 * Each side counts as 1. */
double frame_way_round(const struct map_box *frame, struct map_point from, struct map_point to);

/* Leads the chain straight to the frame, clockwise along that, and straight to the point. */
void chain_follow_frame(GArray *chain, const struct map_box *frame, struct map_point to);

/* Returns the frame as a ring. */
GArray *frame_ring(const struct map_box *frame);

/* Returns the box, larger on every side by a share of its longer side. */
struct map_box frame_grown(struct map_box box, double share);

/* Returns the nearest point that the frame has. */
struct map_point frame_clamp(const struct map_box *frame, struct map_point at);
