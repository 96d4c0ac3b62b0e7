/* What a daemon tells systemd. Without systemd, these do nothing. */
#pragma once

/* Feeds the watchdog from the loop, so that a daemon whose loop is stuck gets restarted. */
void supervisor_start(void);

void supervisor_tell_ready(void);
void supervisor_tell_stopping(void);
