/* IP addresses and networks. An IPv4 address is held in its IPv6-mapped form, ::ffff:a.b.c.d. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

struct network {
    struct in6_addr address;
    int bits;
};

/* Parses an address, with or without a "/bits" suffix. */
bool network_parse(const char *text, struct network *network);
bool network_contains(const struct network *network, const struct in6_addr *address);

/* Whether an address is on the public internet. Loopback, private, link-local, multicast and
 * reserved addresses are not, and nor are those that tunnel to an IPv4 address. */
bool address_is_public(const struct in6_addr *address);
