/* A summary's body, as docs/format.md gives it. */
#include "book/summary/summary.h"

enum { HAS_TWINS = 1, ASSUMES_REMOVALS = 2, KNOWN_FLAGS = 3 };

static lk_status encode_states(const lk_summary *summary, unsigned index, byte_writer *out) {
    lk_status status = LK_OK;
    for (unsigned sign = 0; sign < SIGNS && !status; sign++)
        if (summary->states[sign][index])
            status = lk__parts[index]->encode(summary->states[sign][index], out);
    return status;
}

lk_status lk__summary_encode(const lk_summary *summary, byte_writer *out) {
    write_u8(out, (uint8_t)summary->parts);
    write_u8(out, (has_twins(summary) ? HAS_TWINS : 0) |
                      (summary->assumes_removals ? ASSUMES_REMOVALS : 0));
    write_u8(out, (uint8_t)summary->scale);
    for (unsigned i = 0; i < summary->scale; i++) write_varint(out, summary->decimals[i]);
    lk_status status = LK_OK;
    for (unsigned left = summary->parts; left && !status;)
        status = encode_states(summary, next_part(&left), out);
    return status;
}

lk_status lk__summary_encode_part(const lk_summary *summary, lk_part part, byte_writer *out) {
    unsigned set = part;
    if (!(set & summary->parts) || set & (set - 1)) return LK_EMISSING;
    write_u8(out, set & summary->summing ? (uint8_t)summary->scale : 0);
    return encode_states(summary, next_part(&set), out);
}

/* Returns the flags, with the reader failed if the header is not one that encode would write. */
static unsigned decode_header(lk_summary *summary, byte_reader *in) {
    unsigned parts = read_u8(in), flags = read_u8(in), scale = read_u8(in);
    bool weighted = scale || flags & HAS_TWINS;
    if (!is_set_of_parts(parts) || flags & ~(unsigned)KNOWN_FLAGS || scale > LK_MAX_SCALE ||
        (weighted && !(parts & lk_parts_with(LK_SUMS)))) {
        reader_fail(in);
        return 0;
    }
    lk__summary_set_parts(summary, parts);
    summary->scale = scale;
    summary->assumes_removals = flags & ASSUMES_REMOVALS;
    for (unsigned i = 0; i < scale; i++) summary->decimals[i] = read_varint(in);
    if (scale && !summary->decimals[scale - 1]) reader_fail(in);
    return flags;
}

static bool is_like_twin(const lk_summary *summary, unsigned index) {
    lk_config own = {.parts = 1U << index}, twin = own;
    lk__parts[index]->configure(summary->states[POSITIVE][index], &own);
    lk__parts[index]->configure(summary->states[NEGATIVE][index], &twin);
    return lk_config_agrees(&own, &twin, NULL) == LK_OK;
}

/* The parts saw one stream, and twins exist only for a negative weight. */
static bool parts_agree(const lk_summary *summary) {
    for (unsigned sign = 0; sign < SIGNS; sign++)
        for (unsigned left = summary->summing; left;) {
            unsigned i = next_part(&left);
            const void *state = summary->states[sign][i];
            if (state && lk__parts[i]->total(state) != lk__summary_total(summary, sign))
                return false;
            if (state && sign == NEGATIVE && !is_like_twin(summary, i)) return false;
        }
    return has_twins(summary) == (lk__summary_total(summary, NEGATIVE) > 0);
}

lk_status lk__summary_decode(lk_summary **out, byte_reader *in, const lk_options *options) {
    if (!reader_claim(in, sizeof(lk_summary))) return LK_ELIMIT;
    lk_summary *summary = lk__summary_allocate(options);
    if (!summary) return LK_ENOMEM;
    bool twins = decode_header(summary, in) & HAS_TWINS;
    lk_status status = in->failed ? LK_ECORRUPT : LK_OK;
    for (unsigned left = summary->parts; left && !status;) {
        unsigned i = next_part(&left);
        status = lk__parts[i]->decode(&summary->states[POSITIVE][i], in, &summary->options);
        if (!status && twins && (lk__parts[i]->traits & LK_SUMS))
            status = lk__parts[i]->decode(&summary->states[NEGATIVE][i], in, &summary->options);
    }
    if (!status && (in->failed || !parts_agree(summary))) status = LK_ECORRUPT;
    return lk__summary_deliver(out, summary, status);
}
