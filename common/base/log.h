/* One line of `key=value` pairs on stderr for each thing worth telling. */
#pragma once

/* After the event's name come pairs of key and text. A NULL text leaves its pair out. */
#define log_info(...) log_write("info", (const char *[]){ "event", __VA_ARGS__, NULL })
#define log_warning(...) log_write("warning", (const char *[]){ "event", __VA_ARGS__, NULL })
#define log_error(...) log_write("error", (const char *[]){ "event", __VA_ARGS__, NULL })

/* A number as a pair's text. */
#define LOG_NUMBER(number) log_format_number((char[32]){ 0 }, (double)(number))

void log_write(const char *level, const char *const *pairs);
const char *log_format_number(char text[static 32], double number);
