/* gzip, of one member or several, through ISA-L. */
#include "ingest/streams/stream.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

typedef struct {
    stream stream;
    struct inflate_state state;
    struct isal_gzip_header header;
    enum { BETWEEN_MEMBERS, IN_HEADER, IN_BODY } place;
} gzip_stream;

/* Tapes and block devices pad with zeros, which gzip itself passes over. */
static void start_member(gzip_stream *gzip) {
    stream *below = gzip->stream.below;
    while (stream_held(below).size > 0 && *begin_of(stream_held(below)) == '\0')
        stream_consume(below, 1);
    if (stream_held(below).size == 0) return;
    isal_inflate_init(&gzip->state);
    isal_gzip_header_init(&gzip->header);
    gzip->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    gzip->place = IN_HEADER;
}

/* The header is read apart: isal_inflate() loses its place in one that arrives in pieces. */
static bool advance(gzip_stream *gzip) {
    stream *below = gzip->stream.below;
    lk_key input = stream_held(below);
    gzip->state.next_in = (uint8_t *)below->held + below->start;
    gzip->state.avail_in = (uint32_t)input.size;
    int status;
    if (gzip->place == IN_HEADER) {
        status = isal_read_gzip_header(&gzip->state, &gzip->header);
        if (status == ISAL_DECOMP_OK) gzip->place = IN_BODY;
    } else {
        status = isal_inflate(&gzip->state);
        if (gzip->state.block_state == ISAL_BLOCK_FINISH) gzip->place = BETWEEN_MEMBERS;
    }
    stream_consume(below, input.size - gzip->state.avail_in);
    return status == ISAL_DECOMP_OK || status == ISAL_END_INPUT;
}

static flow produce(stream *self, char *into, size_t room, size_t *size, failure *why) {
    gzip_stream *gzip = (gzip_stream *)self;
    for (bool starved = false;;) {
        if (gzip->place == BETWEEN_MEMBERS) start_member(gzip);
        if (gzip->place != BETWEEN_MEMBERS) {
            gzip->state.next_out = (uint8_t *)into;
            gzip->state.avail_out = (uint32_t)room;
            if (!advance(gzip)) return flow_failed(why, "its gzip data is damaged");
            *size = room - gzip->state.avail_out;
            if (*size > 0) return FLOW_OK;
        }
        if (starved) return flow_failed(why, "its gzip data is truncated");
        flow input = stream_hold(self->below, 1, STREAM_INPUT_SIZE, why);
        starved = input == FLOW_END && gzip->place != BETWEEN_MEMBERS;
        if (input != FLOW_OK && !starved) return input;
    }
}

stream *gzip_stream_open(stream *below) {
    gzip_stream *gzip = calloc(1, sizeof *gzip);
    if (!gzip) return NULL;
    gzip->stream = (stream){.produce = produce, .below = below};
    return &gzip->stream;
}
