/* IP addresses and networks. IPv4 is held as IPv6 maps it. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

struct network {
    struct in6_addr address;
    int bits;
};

/* An address, with or without "/bits". */
bool network_parse(const char *text, struct network *network);
bool network_contains(const struct network *network, const struct in6_addr *address);

/* False for loopback, private, link-local, multicast and reserved addresses, and for those that
 * tunnel to an IPv4 address. */
bool address_is_public(const struct in6_addr *address);
