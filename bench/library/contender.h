/* How the library benchmark calls a structure. Each library, lakar too, is a shared object that
 * exports `contenders`. crates/src/lib.rs and library_driver.py mirror these types. */
#ifndef LAKAR_BENCH_CONTENDER_H
#define LAKAR_BENCH_CONTENDER_H

#include <lakar/common.h>

LK_BEGIN

typedef struct {
    uint64_t size;  /* width, precision or capacity */
    uint64_t depth; /* of Count-Min */
    double fp_rate; /* of a filter */
    bool text;      /* the keys will be text, not integers */
} sizing;

/* One of the two arrays is set. */
typedef struct {
    const lk_key *texts;
    const uint64_t *integers;
    size_t count;
} key_chunk;

/* Operations that a structure lacks are NULL. */
typedef struct {
    const char *structure; /* NULL ends the list */
    const char *name;
    void *(*create)(const sizing *size);
    void (*destroy)(void *state);
    void (*add)(void *state, const key_chunk *keys);
    /* One answer per key: a bool from a filter, else a uint64_t. */
    void (*query)(void *state, const key_chunk *keys, void *answers);
    double (*distinct)(void *state);
    void (*merge)(void *into, const void *from);
} contender;

const contender *contenders(void);

LK_END

#endif
