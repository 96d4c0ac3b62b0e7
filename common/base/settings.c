/* Reads settings from flags and the environment, and prints their help. */
#include "base/settings.h"

#include <getopt.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/assertion.h"

enum { EXIT_USAGE = 2, SETTINGS_MAX = 64 };

/* All of a program's tables as one list, with the text that each row's flag was given, if any. */
struct rows {
    const struct setting *settings[SETTINGS_MAX];
    const char *flags[SETTINGS_MAX];
    int count;
};

static char *setting_variable(const char *name)
{
    g_autofree char *upper = g_ascii_strup(name, -1);
    return g_strconcat("FLAGFALL_", g_strdelimit(upper, "-", '_'), NULL);
}

static void setting_complain(const char *name, bool flag_only, const char *fault)
{
    g_autofree char *variable = setting_variable(name);
    if (flag_only)
        fprintf(stderr, "%s: --%s %s\n", g_get_prgname(), name, fault);
    else
        fprintf(stderr, "%s: --%s (%s) %s\n", g_get_prgname(), name, variable, fault);
}

void settings_refuse(const char *name, const char *fault)
{
    setting_complain(name, false, fault);
    exit(EXIT_USAGE);
}

char **settings_split_addresses(const char *name, const char *list)
{
    char **urls = g_strsplit(*list ? list : ",", ",", 0);
    for (char **url = urls; *url; url++) {
        if (g_str_has_suffix(g_strstrip(*url), "/"))
            *strrchr(*url, '/') = '\0';
        if (!g_str_is_ascii(*url) || !g_regex_match_simple("^https?://[^/?#@\\s]+$", *url, 0, 0))
            settings_refuse(name, "must be addresses like http://HOST:PORT, separated by commas");
    }
    return urls;
}

static bool setting_is_required(const struct setting *setting)
{
    return !setting->fallback && !setting->optional && setting->kind != SETTING_SWITCH;
}

static void setting_print_help(const struct setting *setting)
{
    static const char *const placeholders[] = { " TEXT", " N", " X", "" };
    g_autofree char *variable = setting_variable(setting->name);
    printf("  --%s%s", setting->name, placeholders[setting->kind]);
    if (!setting->flag_only)
        printf(", %s", variable);
    printf("\n        %s", setting->help);
    if (setting->fallback)
        printf(" Default: %s.", setting->fallback);
    puts(setting_is_required(setting) ? " Required." : "");
}

static _Noreturn void program_print_help(const struct program *program, const struct rows *rows)
{
    printf("Usage: %s [OPTION...] %s\n\n%s\n\nOptions:\n", program->name,
           program->operands ? program->operands : "", program->summary);
    for (int i = 0; i < rows->count; i++)
        setting_print_help(rows->settings[i]);
    puts("  --help, --version");
    exit(EXIT_SUCCESS);
}

/* Each of these returns the fault, or NULL once the variable is set. */

static char *setting_set_number(const struct setting *setting, const char *text)
{
    bool whole = setting->kind == SETTING_INTEGER;
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    bool in_range = end != text && !*end && number >= setting->min && number <= setting->max;
    if (!in_range || (whole && number != (double)(int64_t)number))
        return g_strdup_printf("must be a %snumber from %.15g to %.15g, not \"%s\"",
                               whole ? "whole " : "", setting->min, setting->max, text);
    if (whole)
        *(int64_t *)setting->value = (int64_t)number;
    else
        *(double *)setting->value = number;
    return NULL;
}

static char *setting_set_switch(const struct setting *setting, const char *text)
{
    bool on = strcmp(text, "true") == 0;
    if (!on && strcmp(text, "false") != 0)
        return g_strdup_printf("must be true or false, not \"%s\"", text);
    *(bool *)setting->value = on;
    return NULL;
}

static char *setting_set(const struct setting *setting, const char *text)
{
    if (!text)
        return setting_is_required(setting) ? g_strdup("is required") : NULL;
    if (setting->kind == SETTING_SWITCH)
        return setting_set_switch(setting, text);
    if (setting->kind != SETTING_TEXT)
        return setting_set_number(setting, text);
    if ((double)strlen(text) < setting->min)
        return g_strdup_printf("must be at least %.0f bytes long", setting->min);
    *(const char **)setting->value = text;
    return NULL;
}

static bool setting_load(const struct setting *setting, const char *flag)
{
    g_autofree char *variable = setting_variable(setting->name);
    const char *inherited = setting->flag_only ? NULL : getenv(variable);
    const char *text = flag ? flag : inherited && *inherited ? inherited : setting->fallback;
    g_autofree char *fault = setting_set(setting, text);
    if (fault)
        setting_complain(setting->name, setting->flag_only, fault);
    return !fault;
}

static void rows_read_flags(struct rows *rows, const struct program *program, int argc, char **argv)
{
    enum { FIRST_ROW = 256 };
    struct option options[SETTINGS_MAX + 3] = { { "help", 0, NULL, 'h' },
                                                { "version", 0, NULL, 'V' } };
    for (int i = 0; i < rows->count; i++) {
        const struct setting *setting = rows->settings[i];
        options[i + 2] =
            (struct option){ setting->name, setting->kind != SETTING_SWITCH, NULL, FIRST_ROW + i };
    }
    for (int found; (found = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (found == 'h')
            program_print_help(program, rows);
        if (found == 'V')
            exit(printf("%s %s\n", program->name, FLAGFALL_VERSION) < 0);
        if (found < FIRST_ROW) {
            fprintf(stderr, "Try '%s --help'.\n", program->name);
            exit(EXIT_USAGE);
        }
        rows->flags[found - FIRST_ROW] = optarg ? optarg : "true";
    }
}

char **settings_load(const struct program *program, int argc, char **argv)
{
    g_set_prgname(program->name);
    argv[0] = (char *)program->name; /* getopt starts its own error messages with this */

    struct rows rows = { 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(program->tables); i++)
        for (const struct setting *row = program->tables[i]; row && row->name; row++) {
            ASSERT(rows.count < SETTINGS_MAX);
            rows.settings[rows.count++] = row;
        }
    rows_read_flags(&rows, program, argc, argv);

    bool good = program->operands || !argv[optind];
    if (!good)
        fprintf(stderr, "%s: unexpected argument \"%s\"\n", program->name, argv[optind]);
    for (int i = 0; i < rows.count; i++)
        good &= setting_load(rows.settings[i], rows.flags[i]);
    if (!good)
        exit(EXIT_USAGE);
    return argv + optind;
}
