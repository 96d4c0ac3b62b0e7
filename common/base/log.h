/* The log: one line on stderr for each event, as `key=value` pairs or as a JSON object. */
#pragma once

#include "base/settings.h"

/* The arguments are the event's name, and then keys and texts in turn. A pair whose text is NULL is
 * left out. */
#define log_info(...) log_write("info", (const char *[]){ "event", __VA_ARGS__, NULL })
#define log_warning(...) log_write("warning", (const char *[]){ "event", __VA_ARGS__, NULL })
#define log_error(...) log_write("error", (const char *[]){ "event", __VA_ARGS__, NULL })

/* Gives a number in place of a pair's text, and may be used nowhere else. It expands to two
 * arguments. The first is a marker that is recognised by its address, so that no text can pass for
 * a number and go unquoted. */
#define LOG_NUMBER(number) log_number_mark, log_format_number((char[32]){ 0 }, (double)(number))

extern const struct setting log_settings[];
extern const char log_number_mark[];

/* Applies the settings. Until this is called, lines are logfmt and name no daemon. */
void log_start(const char *daemon);

void log_write(const char *level, const char *const *pairs);
const char *log_format_number(char text[static 32], double number);
