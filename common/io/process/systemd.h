/* What a daemon tells systemd. Without systemd, these do nothing. */
#pragma once

/* Feeds the watchdog from the loop, so that a daemon whose loop is stuck gets restarted. */
void systemd_watchdog_start(void);

void systemd_notify_ready(void);
void systemd_notify_stopping(void);
