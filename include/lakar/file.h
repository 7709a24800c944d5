/* The .lk file (docs/format.md), to and from memory. */
#ifndef LAKAR_FILE_H
#define LAKAR_FILE_H

#include <lakar/book.h>

LK_BEGIN

/* Loads any .lk file. A summary or a timeline is a book of one measure, and a lone structure a
 * summary of one part. LK_ENOTLK, LK_EVERSION, LK_ECORRUPT, LK_ELIMIT, LK_ENOMEM. */
lk_status lk_load(lk_book **out, const void *data, size_t size, const lk_options *options,
                  lk_error *why);

/* Loads only the measures that lk_book_find() gives for these questions, each once; with no
 * questions, all. LK_FORCE takes the only measure that can answer, whatever its subject. */
lk_status lk_load_for(lk_book **out, const void *data, size_t size, const lk_question *questions,
                      size_t count, unsigned flags, const lk_options *options, lk_error *why);

/* Saves without holding the file in memory. LK_EWRITE, LK_ENOMEM; LK_ERANGE for a summary that only
 * watches keys, and for two measures that have come to share a subject and a bucket length. */
lk_status lk_book_write(const lk_book *book, lk_write_fn write, void *context);
lk_status lk_summary_write(const lk_summary *summary, lk_write_fn write, void *context);
lk_status lk_timeline_write(const lk_timeline *timeline, lk_write_fn write, void *context);

/* Saves into a new buffer. Equal states give equal bytes. LK_ENOMEM. */
lk_status lk_book_save(const lk_book *book, lk_buffer *out);
lk_status lk_summary_save(const lk_summary *summary, lk_buffer *out);
lk_status lk_timeline_save(const lk_timeline *timeline, lk_buffer *out);
lk_status lk_cms_save(const lk_cms *cms, lk_buffer *out);
lk_status lk_hll_save(const lk_hll *hll, lk_buffer *out);
lk_status lk_top_save(const lk_top *top, lk_buffer *out);
lk_status lk_bloom_save(const lk_bloom *bloom, lk_buffer *out);
lk_status lk_cuckoo_save(const lk_cuckoo *cuckoo, lk_buffer *out);
lk_status lk_exact_save(const lk_exact *exact, lk_buffer *out);

/* As lk_load(), for a file of one measure; a structure may be part of a summary. LK_EMISSING if it
 * is not there, if there are several measures, or if the summary has decimal or negative weights,
 * which a lone structure cannot hold. */
lk_status lk_summary_load(lk_summary **out, const void *data, size_t size,
                          const lk_options *options, lk_error *why);
lk_status lk_timeline_load(lk_timeline **out, const void *data, size_t size,
                           const lk_options *options, lk_error *why);
lk_status lk_cms_load(lk_cms **out, const void *data, size_t size, const lk_options *options,
                      lk_error *why);
lk_status lk_hll_load(lk_hll **out, const void *data, size_t size, const lk_options *options,
                      lk_error *why);
lk_status lk_top_load(lk_top **out, const void *data, size_t size, const lk_options *options,
                      lk_error *why);
lk_status lk_bloom_load(lk_bloom **out, const void *data, size_t size, const lk_options *options,
                        lk_error *why);
lk_status lk_cuckoo_load(lk_cuckoo **out, const void *data, size_t size, const lk_options *options,
                         lk_error *why);
lk_status lk_exact_load(lk_exact **out, const void *data, size_t size, const lk_options *options,
                        lk_error *why);

/* The subject and shards of a file of one measure, without decoding its structures: what guards a
 * lone structure loaded from it. Fails as lk_summary_load(). Release with lk_provenance_free(). */
lk_status lk_provenance_load(lk_provenance **out, const void *data, size_t size,
                             const lk_options *options, lk_error *why);

/* A hash of one part's encoding, seed and scale: equal digests mean equal state.
 * LK_EMISSING, LK_ENOMEM. */
lk_status lk_measure_digest(const lk_measure *measure, lk_part part, uint64_t *out);
lk_status lk_summary_digest(const lk_summary *summary, lk_part part, uint64_t *out);
lk_status lk_timeline_digest(const lk_timeline *timeline, lk_part part, uint64_t *out);

LK_END

#endif
