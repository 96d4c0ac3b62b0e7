/* flagfall token: prints a bearer token, or a link that signs in to a page with one. */
#include "client/token.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/settings.h"
#include "command/command.h"

char *token_issue(const char *secret, const char *id, enum role role, int64_t life_ms)
{
    struct signer *signer = signer_new(secret);
    char *token = token_mint(signer, id, role, clock_wall_ms() + life_ms);
    signer_free(signer);
    return token;
}

static const char *role_page(enum role role)
{
    if (role == ROLE_OPERATOR)
        return "console";
    return role & (ROLE_RIDER | ROLE_DRIVER) ? role_name(role) : NULL;
}

int token_main(int argc, char **argv)
{
    const char *secret = NULL;
    const char *role = NULL;
    const char *subject = NULL;
    const char *url = NULL;
    const char *public_url = NULL;
    int64_t life_s = 0;
    bool as_link = false;
    const struct setting settings[] = {
        SETTING("role", role, "rider, driver, merchant, operator or service.", .flag_only = true),
        SETTING("sub", subject, "Your own id for the person: up to 64 bytes.", .flag_only = true,
                .min = 1),
        SETTING("ttl-s", life_s, "Seconds until it expires.", .fallback = "86400",
                .flag_only = true, .min = 1, .max = 4e8),
        SETTING("link", as_link, "Print a link that signs in to the role's page.",
                .flag_only = true),
        SETTING("public-url", public_url, "Where a browser finds the service, for a link.",
                .optional = true),
        SETTING("url", url, "The same, if that is not set.", .fallback = "http://127.0.0.1:8080"),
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
    const char *page = role_page(role_from_name(role));
    if (as_link && !page)
        return command_fail("only operators, riders and drivers have a page");

    g_autofree char *token = token_issue(secret, subject, role_from_name(role), life_s * 1000);
    url = public_url ?: url;
    if (as_link)
        printf("%s%s%s/#token=", url, g_str_has_suffix(url, "/") ? "" : "/", page);
    return puts(token) < 0;
}
