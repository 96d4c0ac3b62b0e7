/* One line on stderr for each thing worth telling: `key=value` pairs, or a JSON object. */
#pragma once

#include "base/settings.h"

/* After the event's name come pairs of key and text. A NULL text leaves its pair out. */
#define log_info(...) log_write("info", (const char *[]){ "event", __VA_ARGS__, NULL })
#define log_warning(...) log_write("warning", (const char *[]){ "event", __VA_ARGS__, NULL })
#define log_error(...) log_write("error", (const char *[]){ "event", __VA_ARGS__, NULL })

/* A number in the place of a pair's text, and nowhere else: it is two items. The first is known by
 * its address, so that no text can pass for a number. */
#define LOG_NUMBER(number) log_number_mark, log_format_number((char[32]){ 0 }, (double)(number))

extern const struct setting log_settings[];
extern const char log_number_mark[];

/* Takes up the settings. Until then, lines are logfmt and name no daemon. */
void log_start(const char *daemon);

void log_write(const char *level, const char *const *pairs);
const char *log_format_number(char text[static 32], double number);
