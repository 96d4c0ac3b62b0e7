/* Tokens: none passes unsigned or altered, and the cache says what verifying says.
 *
 * No fuzzer finds a signature, so the input is also taken as "HEADER CLAIMS", and signed. */
#include "api/token_cache.h"
#include "fuzz.h"

static struct signer *signer;
static struct token_cache *cache;

static bool callers_equal(const struct caller *one, const struct caller *other)
{
    return strcmp(one->id, other->id) == 0 && one->role == other->role &&
           one->expires_at_ms == other->expires_at_ms;
}

static void check_is_refused(const char *token)
{
    struct caller caller;
    ASSERT(token_verify(signer, token, FUZZ_NOW_MS, &caller));
    ASSERT(!token_cache_find(cache, token, FUZZ_NOW_MS, &caller));
}

static void check_is_remembered(const char *token, const struct caller *caller)
{
    struct caller found;
    token_cache_add(cache, token, caller);
    if (token_cache_find(cache, token, FUZZ_NOW_MS, &found))
        ASSERT(callers_equal(caller, &found));
    else
        ASSERT(strlen(token) > 1024);
    ASSERT(!token_cache_find(cache, token, caller->expires_at_ms, &found));
}

static void check_signed(const char *message)
{
    g_autofree char *token = signer_sign(signer, message);
    struct caller caller;
    if (token_verify(signer, token, FUZZ_NOW_MS, &caller))
        return;
    ASSERT(*caller.id && g_utf8_validate(caller.id, -1, NULL));
    ASSERT(role_from_name(role_name(caller.role)) == caller.role);
    ASSERT(caller.expires_at_ms > FUZZ_NOW_MS);
    check_is_remembered(token, &caller);
    token[g_str_hash(token) % strlen(token)] ^= 1;
    check_is_refused(token);
}

static char *message_of(const uint8_t *bytes, size_t size)
{
    const uint8_t *space = memchr(bytes, ' ', size);
    size_t header_size = space ? (size_t)(space - bytes) : size;
    g_autofree char *header = base64url_encode(bytes, header_size);
    g_autofree char *claims = base64url_encode(bytes + header_size, size - header_size);
    return g_strconcat(header, ".", claims, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    signer = signer ?: signer_new("a secret that no seed is signed with");
    cache = cache ?: token_cache_new(64);
    g_autofree char *text = g_strndup((const char *)bytes, size);
    g_autofree char *message = message_of(bytes, size);
    check_is_refused(text);
    check_signed(text);
    check_signed(message);
    return 0;
}
