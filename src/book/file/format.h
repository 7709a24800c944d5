/* The .lk container (docs/format.md):
 *
 *     magic | version | seed | measure count | ledger | sections | their sizes | length | checksum
 *
 * Sizes come after what they measure, so that a file is written in one pass without being held in
 * memory. The length tells a file that was cut short from one that was altered. */
#ifndef LAKAR_BOOK_FILE_FORMAT_H
#define LAKAR_BOOK_FILE_FORMAT_H

#include <lakar/file.h>

#include "book/book.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FORMAT_VERSION = 2, KIND_SUMMARY = 1, KIND_TIMELINE = 2 };
enum { HEADER_SIZE = LK_MAGIC_SIZE + 2 + 8, TRAILER_SIZE = 8 + 8 };

#endif
