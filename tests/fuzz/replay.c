/* Runs a target over its seeds without libFuzzer. The file has one a line, with C's escapes. */
#include <stdio.h>

#include "fuzz.h"

/* From a copy of just that size, so that ASan sees any look beyond it. */
static void seed_run(const char *line)
{
    g_autofree char *seed = g_strcompress(line);
    g_autofree uint8_t *bytes = g_memdup2(seed, strlen(seed));
    fprintf(stderr, "%s\n", line);
    LLVMFuzzerTestOneInput(bytes, strlen(seed));
}

int main(int count, char **arguments)
{
    g_autofree char *text = NULL;
    ASSERT(count == 2 && g_file_get_contents(arguments[1], &text, NULL, NULL) && *text);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **line = lines; *line; line++)
        seed_run(*line);
    return 0;
}
