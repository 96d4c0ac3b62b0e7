/* A key's slot is the CRC-16/XMODEM of its hash tag, which is the text between its first pair of
 * braces, or of the whole key if it has no tag. */
#include "base/formats/hash_slot.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static uint16_t crc16(const char *bytes, size_t length)
{
    uint16_t crc = 0;
    for (size_t i = 0; i < length; i++) {
        crc ^= (unsigned char)bytes[i] << 8;
        for (int bit = 0; bit < 8; bit++)
            crc = crc << 1 ^ (crc & 0x8000 ? 0x1021 : 0);
    }
    return crc;
}

unsigned key_slot(const char *key, size_t length)
{
    const char *open = memchr(key, '{', length);
    const char *close = open ? memchr(open, '}', key + length - open) : NULL;
    bool is_tagged = close && close > open + 1;
    return (is_tagged ? crc16(open + 1, close - open - 1) : crc16(key, length)) % SLOT_COUNT;
}
