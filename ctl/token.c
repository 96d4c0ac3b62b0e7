/* flagfall token: mints a bearer token. */
#include <stdio.h>

#include "api/token.h"
#include "base/clock.h"
#include "base/settings.h"
#include "commands.h"

int token_main(int argc, char **argv)
{
    const char *secret = NULL;
    const char *role = NULL;
    const char *subject = NULL;
    int64_t life_s = 0;
    const struct setting settings[] = {
        SETTING("role", role, "rider, driver, merchant, operator or service.", .flag_only = true),
        SETTING("sub", subject, "Your own id for the person: up to 64 bytes.", .flag_only = true,
                .min = 1),
        SETTING("ttl-s", life_s, "Seconds until it expires.", .fallback = "86400",
                .flag_only = true, .min = 1, .max = 4e8),
        SETTING("token-secret", secret, "The key that tokens are signed with.",
                .min = TOKEN_SECRET_MIN),
        { 0 },
    };
    settings_load(
        &(struct program){ "flagfall token", "Prints a bearer token.", .tables = { settings } },
        argc, argv);
    if (!role_from_name(role))
        return command_fail(
            "--role must be rider, driver, merchant, operator or service, not \"%s\"", role);
    if (strlen(subject) > PERSON_ID_MAX || !g_utf8_validate(subject, -1, NULL))
        return command_fail("--sub must be up to %d bytes of UTF-8", PERSON_ID_MAX);

    struct signer *signer = signer_new(secret);
    g_autofree char *token =
        token_mint(signer, subject, role_from_name(role), clock_wall_ms() + life_s * 1000);
    signer_free(signer);
    return puts(token) < 0;
}
