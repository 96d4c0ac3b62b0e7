/* The words of addresses, in tables. Any word may be typed as its first few letters, so an
 * abbreviation needs a row only if it skips letters, is very common, or is used in maps as well. */
#include "core/addresses/vocabulary.h"

#include <glib.h>

// clang-format off
const char *const vocabulary_synonyms[] = {
    /* English */
    "street st str", "avenue ave av avenida avda avinguda", "road rd", "drive dr", "lane ln",
    "boulevard blvd bd bvd bulevar", "place pl", "square sq", "court ct", "terrace ter tce",
    "parkway pkwy", "highway hwy", "expressway expy", "freeway fwy", "turnpike tpke", "circle cir",
    "crescent cres", "plaza plz pza pl", "alley aly", "trail trl", "close cl", "gardens gdns",
    "heights hts", "bridge br", "route rte rt", "mount mt", "fort ft", "point pt", "junction jct",
    "center centre ctr", "station stn", "building bldg", "international intl", "junior jr",
    "saint st", "sainte ste", "doctor doutor dr", "north n", "south s", "east e", "west w",
    "northeast ne", "northwest nw", "southeast se", "southwest sw",
    /* Portuguese, Spanish, Italian and French */
    "rua rue r", "travessa tv trav", "praca pc pca pr", "largo lg lgo", "alameda al",
    "estrada estr", "rodovia rod", "sao san santo s", "santa sta", "santo sto", "dom dona d",
    "senhora senora sra", "engenheiro eng", "professor prof", "general gral gen", "calle c cl",
    "carrera cra kr", "carretera ctra", "paseo po", "via v", "viale vle", "piazza pza",
    "corso cso", "chemin ch", "faubourg fbg", "impasse imp",
    /* Central and northern Europe, and Turkey */
    "strasse straat strada str", "platz plac pl", "sankt st", "ulica ulice ul", "aleja al",
    "namesti nam", "utca u", "caddesi cadde cad cd", "sokak sokagi sok sk", "bulvari blv",
    /* Russian and Ukrainian */
    "улица ул", "вулиця вул", "переулок пер", "провулок пров", "проспект пр просп прт пркт",
    "проезд пр прд", "бульвар бул бр", "площадь площа пл", "набережная наб", "шоссе ш",
    "микрораион мкр", "большая большои б", "малая малыи м",
    /* South-east Asia */
    "duong d", "pho p", "quan q", "jalan jl jln", "gang gg", "lorong lor", "triq tq",
    /* Numbers */
    "1 first 一", "2 second 二", "3 third 三", "4 fourth 四", "5 fifth 五", "6 sixth 六",
    "7 seventh 七", "8 eighth 八", "9 ninth 九", "10 tenth", "11 eleventh", "12 twelfth",
    "13 thirteenth", "14 fourteenth", "15 fifteenth", "16 sixteenth", "17 seventeenth",
    "18 eighteenth", "19 nineteenth", "20 twentieth", "30 thirtieth", "40 fortieth", "50 fiftieth",
    "60 sixtieth", "70 seventieth", "80 eightieth", "90 ninetieth",
    NULL,
};
// clang-format on

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Returns the word's place in the list, counting from 1, or 0 if it is not there. */
static int word_place(const char *word, const char *const *list)
{
    for (int i = 0; list[i]; i++)
        if (*word == *list[i] && g_str_equal(word, list[i]))
            return i + 1;
    return 0;
}

bool vocabulary_is_ordinal_ending(const char *word)
{
    return word_place(word, WORDS("st", "nd", "rd", "th", "er", "eme"));
}

int vocabulary_compound_ordinal(const char *tens, const char *units)
{
    int ten = word_place(
        tens, WORDS("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"));
    int unit = word_place(units, WORDS("first", "second", "third", "fourth", "fifth", "sixth",
                                       "seventh", "eighth", "ninth"));
    return ten && unit ? 10 * (ten + 1) + unit : 0;
}

bool vocabulary_is_number_sign(const char *word)
{
    return word_place(word, WORDS("no", "nr", "num", "number", "numero", "so", "д", "дом", "буд"));
}

bool vocabulary_is_number_counter(const char *word)
{
    return word_place(word, WORDS("号", "號", "番", "地"));
}

bool vocabulary_is_filler(const char *word)
{
    return vocabulary_is_number_sign(word) || vocabulary_is_number_counter(word) ||
           word_place(word, WORDS("apt", "apartment", "flat", "suite", "unit", "floor", "кв", "г",
                                  "the", "of", "and", "at", "de", "da", "do", "dos", "das", "del"));
}

/* The Cyrillic letters that look like Latin ones are typed as either. */
const char *vocabulary_number_part(const char *word)
{
    if (word_place(word, WORDS("с", "стр", "строение")))
        return "c";
    if (word_place(word, WORDS("к", "корп", "корпус")))
        return "k";
    if (word_place(word, WORDS("влад", "владение")))
        return "вл";
    return g_str_equal(word, "а") ? "a" : word;
}

bool vocabulary_puts_number_first(const char *word)
{
    return word_place(word, WORDS("street", "road", "avenue", "lane", "drive", "rue", "chemin",
                                  "triq", "duong", "pho", "hem", "ngo", "ถน", "ซอ", "شارع"));
}
