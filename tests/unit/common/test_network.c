/* Tests which addresses count as public. It only parses text, and makes no connection. */
#include "unit.h"

#include "base/formats/network.h"

static struct network network_of(const char *text)
{
    struct network network;
    assert_true(network_parse(text, &network));
    return network;
}

static void addresses_expect(bool is_public, const char *list)
{
    g_auto(GStrv) texts = g_strsplit(list, " ", 0);
    for (char **text = texts; *text; text++) {
        struct network host = network_of(*text);
        if (address_is_public(&host.address) != is_public)
            fail_msg("%s is judged wrongly", *text);
    }
}

static void special_ranges_are_not_public_from_end_to_end(void **state)
{
    addresses_expect(false, "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 "
                            "100.127.255.255 127.0.0.0 127.255.255.255 169.254.0.0 169.254.255.255 "
                            "172.16.0.0 172.31.255.255 192.0.0.0 192.0.2.255 192.168.0.0 "
                            "192.168.255.255 198.18.0.0 198.19.255.255 198.51.100.1 203.0.113.1 "
                            "224.0.0.0 240.0.0.0 255.255.255.255");
    addresses_expect(false, ":: ::1 fc00:: fdff::1 fe80::1 fec0::1 ff02::1 2001:db8::1 3fff::1");
}

static void nor_is_an_ipv6_address_that_stands_for_a_private_one(void **state)
{
    addresses_expect(
        false, "::ffff:10.0.0.1 ::ffff:7f00:1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1");
}

static void their_neighbours_are_public(void **state)
{
    addresses_expect(true, "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 "
                           "126.255.255.255 128.0.0.0 169.253.255.255 169.255.0.0 172.15.255.255 "
                           "172.32.0.0 192.167.255.255 192.169.0.0 198.20.0.0 223.255.255.255 "
                           "::ffff:11.0.0.0 2001:200:: 2001:db9:: 2003::");
}

static bool contains(const char *network_text, const char *host_text)
{
    struct network network = network_of(network_text);
    struct network host = network_of(host_text);
    return network_contains(&network, &host.address);
}

static void a_network_holds_just_its_own_addresses(void **state)
{
    assert_true(contains("10.1.2.0/23", "10.1.3.255"));
    assert_false(contains("10.1.2.0/23", "10.1.4.0"));
    assert_true(contains("10.0.0.1", "::ffff:10.0.0.1"));
    assert_false(contains("10.0.0.1", "10.0.0.0"));
    assert_true(contains("fd00::/8", "fdff::1"));
    assert_false(contains("0.0.0.0/0", "::1"));
}

static void what_is_no_network_is_refused(void **state)
{
    const char *texts[] = { "",          "/8",          "1",         "abcd",
                            "localhost", "10.0.0",      "10.0.0.0/", "10.0.0.0/33",
                            "::/129",    "10.0.0.0/-1", "fe80::1%lo" };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(network_parse(texts[i], &(struct network){ 0 }));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_ranges_are_not_public_from_end_to_end),
        cmocka_unit_test(nor_is_an_ipv6_address_that_stands_for_a_private_one),
        cmocka_unit_test(their_neighbours_are_public),
        cmocka_unit_test(a_network_holds_just_its_own_addresses),
        cmocka_unit_test(what_is_no_network_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
