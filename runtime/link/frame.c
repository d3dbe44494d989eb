#include "runtime/link/frame.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "boot/machine.h"

/* UTF-8 has no use for these bytes, so frames can share the console with text. */
enum { START = 0xf5, END = 0xf6, ESCAPE = 0xf7, ESCAPE_FLIP = 0x20 };
enum { HEADER_BYTES = offsetof(tc_frame, payload), CHECKSUM_BYTES = sizeof(uint32_t) };
_Static_assert(HEADER_BYTES == 8, "the struct is the layout on the wire");

static uint32_t checksum(const tc_frame *frame)
{
    return tc_crc32(frame, HEADER_BYTES + frame->length);
}

static int next_byte(void)
{
    int byte = getchar();
    if (byte == EOF) {
        puts("tilecore: the server needs a console that it can read");
        exit(1);
    }
    return byte;
}

/* Returns how many bytes lay between START and END, counting one at most of those that do not fit.
 * START always begins anew, so what a lost host left unfinished costs the next one nothing. */
static size_t collect(uint8_t *bytes, size_t room)
{
    size_t count = 0;
    bool inside = false;
    for (int flip = 0, byte; (byte = next_byte()) != END; flip = byte == ESCAPE ? ESCAPE_FLIP : 0) {
        if (byte == START) {
            inside = true;
            count = 0;
        } else if (inside && byte != ESCAPE && count <= room) {
            if (count < room)
                bytes[count] = (uint8_t)(byte ^ flip);
            count++;
        }
    }
    return count;
}

tc_status tc_frame_receive(tc_frame *frame)
{
    size_t count = collect((uint8_t *)frame, sizeof *frame);
    if (count < HEADER_BYTES + CHECKSUM_BYTES)
        return tc_fail(TC_ERROR_ARGUMENT, "damaged frame: only %zu bytes arrived", count);
    if (frame->version != TC_LINK_VERSION)
        return tc_fail(TC_ERROR_UNSUPPORTED, "the frame has version %u, the server speaks %d",
                       frame->version, TC_LINK_VERSION);
    if (frame->length > TC_LINK_MAX_PAYLOAD || count > sizeof *frame)
        return tc_fail(TC_ERROR_ARGUMENT, "oversized frame: a payload holds %d bytes at most",
                       TC_LINK_MAX_PAYLOAD);
    if (count != HEADER_BYTES + frame->length + CHECKSUM_BYTES)
        return tc_fail(TC_ERROR_ARGUMENT, "damaged frame: its length is %lu, but %zu bytes arrived",
                       (unsigned long)frame->length, count - HEADER_BYTES - CHECKSUM_BYTES);
    uint32_t expected = checksum(frame);
    if (memcmp(&expected, frame->payload + frame->length, CHECKSUM_BYTES) != 0)
        return tc_fail(TC_ERROR_ARGUMENT, "damaged frame: its checksum is wrong");
    return TC_OK;
}

/* Consoles rewrite line ends, and take XON and XOFF for themselves. */
static bool needs_escape(uint8_t byte)
{
    return (byte >= START && byte <= ESCAPE) || byte == '\n' || byte == '\r' || byte == 0x11 ||
           byte == 0x13;
}

void tc_frame_send(tc_frame *frame)
{
    frame->version = TC_LINK_VERSION;
    uint32_t crc = checksum(frame);
    memcpy(frame->payload + frame->length, &crc, CHECKSUM_BYTES);

    const uint8_t *bytes = (const uint8_t *)frame;
    putchar(START);
    for (size_t i = 0; i < HEADER_BYTES + frame->length + CHECKSUM_BYTES; i++) {
        if (needs_escape(bytes[i]))
            putchar(ESCAPE);
        putchar(needs_escape(bytes[i]) ? bytes[i] ^ ESCAPE_FLIP : bytes[i]);
    }
    putchar(END);
    fflush(stdout);
}
