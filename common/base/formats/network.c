/* Parses and compares networks. The list of special ones follows IANA's registries of addresses
 * that are not globally reachable. */
#include "base/formats/network.h"

#include <arpa/inet.h>
#include <glib.h>

bool network_parse(const char *text, struct network *network)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    if (!parts[0])
        return false;
    bool is_v4 = !strchr(parts[0], ':');
    g_autofree char *address = g_strconcat(is_v4 ? "::ffff:" : "", parts[0], NULL);
    guint64 bits = is_v4 ? 32 : 128;
    if ((is_v4 && !strchr(address, '.')) || inet_pton(AF_INET6, address, &network->address) != 1 ||
        (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 0, bits, &bits, NULL)))
        return false;
    network->bits = (int)bits + (is_v4 ? 96 : 0);
    return true;
}

bool network_contains(const struct network *network, const struct in6_addr *address)
{
    for (int bit = 0; bit < network->bits; bit++)
        if ((network->address.s6_addr[bit / 8] ^ address->s6_addr[bit / 8]) & 0x80 >> bit % 8)
            return false;
    return true;
}

static bool networks_contain(const char *const *texts, const struct in6_addr *address)
{
    for (struct network network; *texts; texts++)
        if (network_parse(*texts, &network) && network_contains(&network, address))
            return true;
    return false;
}

bool address_is_public(const struct in6_addr *address)
{
    static const char *const unicast[] = { "0.0.0.0/0", "2000::/3", NULL };
    static const char *const special[] = {
        "0.0.0.0/8",
        "10.0.0.0/8",
        "100.64.0.0/10",
        "127.0.0.0/8",
        "169.254.0.0/16",
        "172.16.0.0/12",
        "192.0.0.0/24",
        "192.0.2.0/24",
        "192.88.99.0/24",
        "192.168.0.0/16",
        "198.18.0.0/15",
        "198.51.100.0/24",
        "203.0.113.0/24",
        "224.0.0.0/3",
        "2001::/23",
        "2001:db8::/32",
        "2002::/16",
        "3fff::/20",
        NULL,
    };
    return networks_contain(unicast, address) && !networks_contain(special, address);
}
