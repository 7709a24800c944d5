/* What every structure shares: statuses, keys, weights, options and buffers.
 *
 * A call that can fail returns an lk_status and, unless it says otherwise, changes nothing when it
 * fails. Threads: many readers (const calls) or one writer per object. The library never prints,
 * exits, opens a file, reads the clock or starts a thread. Every free function accepts NULL. */
#ifndef LAKAR_COMMON_H
#define LAKAR_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#ifdef __cplusplus
#define LK_BEGIN extern "C" { _Pragma("GCC visibility push(default)")
#define LK_END _Pragma("GCC visibility pop") }
#else
#define LK_BEGIN _Pragma("GCC visibility push(default)")
#define LK_END _Pragma("GCC visibility pop")
#endif
/* clang-format on */

LK_BEGIN

typedef enum {
    LK_OK = 0,
    LK_ENOMEM,
    LK_ERANGE,     /* an argument is outside its range */
    LK_EFULL,      /* a cuckoo filter, an exact table or a timeline has no more room */
    LK_EOVERFLOW,  /* an exact figure would not fit 64 bits */
    LK_EMISSING,   /* the structure that this needs is not there */
    LK_EWRITE,     /* the write callback failed */
    LK_ENOTLK,     /* not a .lk file */
    LK_EVERSION,   /* written by a later release */
    LK_ECORRUPT,   /* truncated or damaged */
    LK_ELIMIT,     /* would take more memory than lk_options.load_limit */
    LK_ESEED,      /* the two differ in: seed */
    LK_EWIDTH,     /* ... Count-Min width */
    LK_EDEPTH,     /* ... Count-Min depth */
    LK_EBITS,      /* ... Count-Min counter bits */
    LK_EGEOMETRY,  /* ... filter size */
    LK_EPARTS,     /* ... which structures they hold */
    LK_EPERIOD,    /* ... length of time buckets */
    LK_ESUBJECT,   /* ... what they counted */
    LK_EDUPLICATE, /* a shard would be counted twice */
    LK_EABSENT,    /* what is to be removed did not go in */
    LK_ESATURATED, /* a saturated counter cannot be lowered */
    LK_EFORGET,    /* the structure cannot forget */
    LK_EUNKNOWN    /* the structure cannot give this figure */
} lk_status;

/* A short sentence for a status; never NULL. */
const char *lk_status_text(lk_status status);

/* The particulars of a failure, such as "Count-Min width differs: 27183 and 2719". Calls that take
 * one accept NULL, and fill it whenever they fail. */
typedef struct {
    char message[1024];
    uint64_t detail;   /* LK_EDUPLICATE: the shard's id. LK_EFULL: entries that did not fit. */
    const char *field; /* the size or the piece of a subject that is at fault, or NULL */
} lk_error;

/* A key is any bytes. The integer 42 and the text "42" are one key. */
typedef struct {
    const void *data;
    size_t size;
} lk_key;

typedef enum { LK_KEYS_BYTES, LK_KEYS_UINT64, LK_KEYS_INT64 } lk_key_type;

/* A borrowed array of keys, for the batch calls. Make one with the three functions below. */
typedef struct {
    lk_key_type type;
    const void *items;
    size_t count;
    const uint64_t *hashes; /* optional: from lk_hash_many() with the same seed; saves hashing */
} lk_keys;

static inline lk_keys lk_byte_keys(const lk_key *items, size_t count) {
    lk_keys keys = {LK_KEYS_BYTES, items, count, NULL};
    return keys;
}

static inline lk_keys lk_uint_keys(const uint64_t *items, size_t count) {
    lk_keys keys = {LK_KEYS_UINT64, items, count, NULL};
    return keys;
}

/* A negative integer is the key of its text, "-7". */
static inline lk_keys lk_int_keys(const int64_t *items, size_t count) {
    lk_keys keys = {LK_KEYS_INT64, items, count, NULL};
    return keys;
}

enum { LK_MAX_SCALE = 6 };

/* Signed decimal weights for a batch: key i weighs units[i] / 10^scale. */
typedef struct {
    const uint64_t *units;
    const bool *negative; /* NULL if none is */
    unsigned scale;       /* 0 to LK_MAX_SCALE */
} lk_weights;

/* An upper bound of LK_UNBOUNDED is no bound: the figure outgrew 64 bits. */
#define LK_UNBOUNDED UINT64_MAX

/* lower <= true count <= upper, always. Equal bounds mean that the count is exact. */
typedef struct {
    uint64_t lower, upper;
} lk_bounds;

/* From `since` up to but not including `until`. */
typedef struct {
    int64_t since, until;
} lk_span;

static inline lk_span lk_all_time(void) {
    lk_span span = {INT64_MIN, INT64_MAX};
    return span;
}

/* An estimate and its 99% interval. */
typedef struct {
    double estimate, lower, upper;
    bool exact;
} lk_interval;

/* `allocate` returns zeroed memory aligned to 64 bytes, or NULL. It must outlive what uses it. */
typedef struct {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
} lk_allocator;

/* The allocator used when none is given, for those who wrap it. */
const lk_allocator *lk_default_allocator(void);

#define LK_DEFAULT_LOAD_LIMIT ((uint64_t)2 << 30)

/* All zeros, or a NULL pointer, gives the defaults. */
typedef struct {
    uint64_t seed; /* only equal seeds merge; a load takes the file's */
    const lk_allocator *allocator;
    /* The most memory that a load may take. A nearly empty sketch is small on disk, so a file's
     * size does not bound it. 0 is LK_DEFAULT_LOAD_LIMIT plus 64 times the file's size. */
    uint64_t load_limit;
} lk_options;

/* Bytes that the library allocated. Release with lk_buffer_free(). */
typedef struct {
    uint8_t *data;
    size_t size;
    size_t capacity;
    const lk_allocator *allocator;
} lk_buffer;

void lk_buffer_free(lk_buffer *buffer);

/* Receives a file piece by piece; false stops the save with LK_EWRITE. */
typedef bool (*lk_write_fn)(void *context, const void *data, size_t size);

/* The first bytes of every .lk file. */
#define LK_MAGIC "\x89LKR\r\n\x1a\n"
enum { LK_MAGIC_SIZE = 8 };

const char *lk_version(void);

/* The batch loops in use: "avx2" or "portable". Every kernel gives the same bytes. */
const char *lk_kernel(void);

/* The kernels that this CPU can run, the slowest first; NULL past the last. */
const char *lk_kernel_at(size_t index);

/* Overrides the choice, for tests and benchmarks. LK_ERANGE if this CPU cannot run it. */
lk_status lk_use_kernel(const char *name);

LK_END

#endif
