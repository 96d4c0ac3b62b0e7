/* A fleet of simulated drivers who use the public API in real time. They report their positions,
 * answer offers, and follow their stops and their advice. */
#pragma once

#include "fleet/config.h"

struct fleet *fleet_start(const struct fleet_config *config);
const struct fleet_counts *fleet_counts(const struct fleet *fleet);

/* Makes drives that would go on past this time, on the steady clock, end at it. Drives that have
 * already begun are not affected. */
void fleet_close_at(struct fleet *fleet, int64_t steady_ms);

/* Takes every driver offline. It blocks, so call it only when the event loop has stopped. */
void fleet_go_offline(struct fleet *fleet);
