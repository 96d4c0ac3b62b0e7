/* The settings that `flagfall setup` leaves in /etc/flagfall. */
#pragma once

/* Puts those settings in the environment, unless that already points at a service. It is all or
 * nothing, so that one service's secret never meets another's address. */
void installed_settings_adopt(void);
