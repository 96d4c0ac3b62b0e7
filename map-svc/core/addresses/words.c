/* Folds text and cuts it into words. Chinese, Japanese and Thai have no spaces, and where a
 * dictionary would put them depends on how much has been typed. So they are cut into pieces that
 * come out the same in any part of a name: single characters, or pairs of letters for Thai. */
#include "core/addresses/words.h"

#include <glib.h>
#include <locale.h>

#include "core/addresses/vocabulary.h"

enum letter_kind { SEPARATOR, DIGIT, LETTER, SYLLABLE, UNSPACED_LETTER };

enum { ARABIC_TATWEEL = 0x640, KANA_LONG_VOWEL = 0x30fc };
enum { KATAKANA_FIRST = 0x30a1, KATAKANA_LAST = 0x30f6, HIRAGANA_FIRST = 0x3041 };

static locale_t utf8_locale(void)
{
    static gsize locale;
    if (g_once_init_enter(&locale)) {
        locale_t made = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
        g_once_init_leave(&locale, (gsize)(made ? made : LC_GLOBAL_LOCALE));
    }
    return (locale_t)locale;
}

/* Unicode does not take "đ", "ł" or "ø" apart into a letter and a mark. The C library knows their
 * plain forms, but only in a UTF-8 locale. */
static void latin_append_plain(GString *folded, gunichar letter)
{
    char bytes[8] = "", plain[8] = "", *from = bytes, *to = plain;
    size_t from_left = g_unichar_to_utf8(letter, bytes), to_left = sizeof plain - 1;
    locale_t before = uselocale(utf8_locale());
    GIConv converter = g_iconv_open("ASCII//TRANSLIT", "UTF-8");
    if (converter != (GIConv)-1) {
        g_iconv(converter, &from, &from_left, &to, &to_left);
        g_iconv_close(converter);
    }
    uselocale(before);
    g_string_append(folded, g_ascii_islower(*plain) ? plain : bytes);
}

static void letter_append_folded(GString *folded, gunichar letter)
{
    GUnicodeType type = g_unichar_type(letter);
    if (type == G_UNICODE_NON_SPACING_MARK || type == G_UNICODE_FORMAT || letter == ARABIC_TATWEEL)
        return;
    if (type == G_UNICODE_DECIMAL_NUMBER)
        g_string_append_c(folded, '0' + g_unichar_digit_value(letter));
    else if (letter == u'’' || letter == u'ʼ' || letter == u'ʻ')
        g_string_append_c(folded, '\'');
    else if (letter >= KATAKANA_FIRST && letter <= KATAKANA_LAST)
        g_string_append_unichar(folded, letter - KATAKANA_FIRST + HIRAGANA_FIRST);
    else if (letter >= 0x80 && g_unichar_get_script(letter) == G_UNICODE_SCRIPT_LATIN)
        latin_append_plain(folded, letter);
    else
        g_string_append_unichar(folded, letter);
}

static char *text_fold(const char *text)
{
    if (g_str_is_ascii(text))
        return g_ascii_strdown(text, -1);
    if (!g_utf8_validate(text, -1, NULL))
        return g_strdup("");
    g_autofree char *decomposed = g_utf8_normalize(text, -1, G_NORMALIZE_NFKD);
    g_autofree char *lower = g_utf8_casefold(decomposed, -1);
    GString *folded = g_string_sized_new(strlen(lower));
    for (const char *at = lower; *at; at = g_utf8_next_char(at)) {
        /* "99½" must not become "991/2". */
        if (g_str_has_prefix(at + 1, "⁄") && g_ascii_isdigit(*at))
            g_string_append_c(folded, ' ');
        letter_append_folded(folded, g_utf8_get_char(at));
    }
    return g_string_free(folded, false);
}

static enum letter_kind letter_kind(const char *at)
{
    gunichar letter = g_utf8_get_char(at);
    if (letter < 0x80)
        return g_ascii_isdigit(letter) ? DIGIT : g_ascii_isalpha(letter) ? LETTER : SEPARATOR;
    if (!g_unichar_isalnum(letter) && !g_unichar_ismark(letter))
        return SEPARATOR;
    switch (g_unichar_get_script(letter)) {
    case G_UNICODE_SCRIPT_HAN:
    case G_UNICODE_SCRIPT_HIRAGANA:
    case G_UNICODE_SCRIPT_KATAKANA:
        return SYLLABLE;
    case G_UNICODE_SCRIPT_THAI:
    case G_UNICODE_SCRIPT_LAO:
    case G_UNICODE_SCRIPT_KHMER:
    case G_UNICODE_SCRIPT_MYANMAR:
    case G_UNICODE_SCRIPT_TIBETAN:
        return UNSPACED_LETTER;
    default:
        return letter == KANA_LONG_VOWEL ? SYLLABLE : LETTER;
    }
}

/* Makes "mark's" one word. Any other apostrophe separates words, as in "l'eglise". */
static void possessives_join(char *text)
{
    for (char *at = text; (at = strstr(at, "'s")); at++)
        if (letter_kind(at + 2) != LETTER)
            memmove(at, at + 1, strlen(at));
}

static void words_add(struct words *words, struct word word, const char *end)
{
    size_t length = end - word.text;
    if (words->count == WORDS_MAX || words->used + length >= WORDS_BYTES_MAX)
        return;
    char *text = memcpy(words->bytes + words->used, word.text, length);
    text[length] = 0;
    word.text = text;
    words->used += length + 1;
    words->items[words->count++] = word;
}

/* Each piece is `letters` long, and begins one letter after the piece before. */
static void words_add_pieces(struct words *words, const char *start, const char *end, long letters)
{
    long length = g_utf8_strlen(start, end - start);
    letters = MIN(letters, length);
    for (long i = 0; i + letters <= length; i++, start = g_utf8_next_char(start))
        words_add(words, (struct word){ start, .is_piece = true },
                  g_utf8_offset_to_pointer(start, letters));
}

/* Makes one number of "35th", and of "thirty fifth". Returns whether the letters were taken. */
static bool words_finish_ordinal(struct words *words, struct word next, const char *end)
{
    char letters[16] = "";
    if (words->count == 0 || end - next.text >= (ptrdiff_t)sizeof letters)
        return false;
    memcpy(letters, next.text, end - next.text);
    struct word *last = &words->items[words->count - 1];
    if (last->is_number)
        return next.is_glued && (last->is_ordinal = vocabulary_is_ordinal_ending(letters));
    int number = vocabulary_compound_ordinal(last->text, letters);
    if (number > 0) {
        /* The word for the tens is longer than the two digits that replace it. */
        g_snprintf(words->bytes + (last->text - words->bytes), 3, "%d", number);
        last->is_number = last->is_ordinal = true;
    }
    return number > 0;
}

void words_read(struct words *words, const char *text)
{
    g_autofree char *folded = text_fold(text);
    possessives_join(folded);
    words->count = words->used = 0;
    enum letter_kind before = SEPARATOR;
    for (const char *start = folded, *end = start; *start; start = end) {
        enum letter_kind kind = letter_kind(start);
        while (*end && letter_kind(end) == kind)
            end = g_utf8_next_char(end);
        struct word word = { start, .is_number = kind == DIGIT, .is_glued = before != SEPARATOR };
        if (kind == SYLLABLE || kind == UNSPACED_LETTER)
            words_add_pieces(words, start, end, kind == SYLLABLE ? 1 : 2);
        else if (kind == DIGIT || (kind == LETTER && !words_finish_ordinal(words, word, end)))
            words_add(words, word, end);
        before = kind;
    }
}
