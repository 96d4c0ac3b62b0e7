/* The process's one event loop. Nothing that runs on it may block. */
#pragma once

#include <event2/event.h>
#include <stdint.h>

/* The loop is created on first use. */
struct event_base *loop_base(void);
void loop_run(void);
void loop_stop(void);

/* Starts a timer. One that is already running is set to the new delay. */
void timer_start(struct event *timer, int64_t delay_ms);

void timer_once(int64_t delay_ms, event_callback_fn fire, void *context);

/* Calls `tick` at this interval for as long as the process lives. */
void timer_repeat(int64_t interval_ms, event_callback_fn tick, void *context);
