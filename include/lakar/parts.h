/* The structures as parts of a summary: their names, traits, sizes and descriptions. With these a
 * program can handle any structure without knowing which it has. */
#ifndef LAKAR_PARTS_H
#define LAKAR_PARTS_H

#include <lakar/amount.h>
#include <lakar/cms.h>
#include <lakar/top.h>

LK_BEGIN

typedef enum {
    LK_CMS = 1,
    LK_HLL = 2,
    LK_TOP = 4,
    LK_BLOOM = 8,
    LK_CUCKOO = 16,
    LK_EXACT = 32
} lk_part;

enum {
    LK_PART_COUNT = 6,
    LK_ALL_PARTS = (1 << LK_PART_COUNT) - 1,
    LK_DEFAULT_PARTS = LK_CMS | LK_HLL | LK_TOP
};

/* "cms", "hll", "top", "bloom", "cuckoo" or "exact"; and back, or 0 if there is no such part. */
const char *lk_part_name(lk_part part);
lk_part lk_part_named(const char *name, size_t size);

/* The names of several, such as "cms,hll,top". */
typedef struct {
    char text[16 * LK_PART_COUNT];
} lk_part_names;

lk_part_names lk_name_parts(unsigned parts, const char *separator);

typedef enum {
    LK_SUMS = 1 << 0,        /* it adds weights up, and so bounds a key's count */
    LK_LISTS = 1 << 1,       /* it holds keys in clear, and so ranks them */
    LK_COUNTS_KEYS = 1 << 2, /* it tells how many different keys there were */
    LK_RECOGNISES = 1 << 3,  /* it tells whether a key was seen */
    LK_IDEMPOTENT = 1 << 4,  /* what is added a second time changes nothing */
    LK_FORGETS = 1 << 5,     /* what was added can be taken back out */
    LK_GROWS = 1 << 6,       /* it keeps every key, in memory without bound */
    LK_FILLS_UP = 1 << 7,    /* it may have no room for a key, or for a merge */
    LK_OVERFILLS = 1 << 8,   /* past its capacity it takes keys still, and errs more */
    LK_RESHAPES = 1 << 9     /* its room is lk_config.top, which may change at any time */
} lk_trait;

/* The parts that have any of these traits. */
unsigned lk_parts_with(unsigned traits);

typedef struct {
    unsigned parts; /* lk_part values, ORed */
    unsigned precision;
    lk_cms_shape cms;
    lk_top_shape top;
    uint64_t capacity; /* of the filters; it has no default */
    double fp_rate;
    size_t exact_memory_limit;
} lk_config;

/* The defaults of every interface, so that their files merge. */
lk_config lk_default_config(void);

/* In these three, `chosen` is zero wherever nothing was chosen. The first lays it over `config`. */
lk_config lk_config_overlay(lk_config config, const lk_config *chosen);

/* LK_ERANGE, with the error's `field`, if a size that is fixed once a part of `config` is built
 * was chosen otherwise. */
lk_status lk_config_agrees(const lk_config *config, const lk_config *chosen, lk_error *why);

/* The parts for which a size was chosen. */
unsigned lk_parts_sized(const lk_config *chosen);

typedef enum {
    LK_FACT_COUNT,
    LK_FACT_BYTES,
    LK_FACT_SHARE,
    LK_FACT_FLAG,
    LK_FACT_AMOUNT
} lk_fact_type;

typedef struct {
    const char *name; /* as in JSON */
    lk_fact_type type;
    union {
        uint64_t count; /* or bytes */
        double share;
        bool flag;
        lk_amount amount;
    } value;
    bool is_inner; /* there for the sentences below, and not worth listing */
} lk_fact;

enum { LK_MAX_FACTS = 16 };

/* What a structure says of itself. In its sentences, {name} stands for a fact, {name noun} for a
 * count of that noun, and {=name} for the caller's way of setting that size or part. */
typedef struct {
    lk_part part;
    const char *title;           /* "Count-Min" */
    const char *size;            /* "{depth row} of {width counter}" */
    lk_fact facts[LK_MAX_FACTS]; /* its sizes first */
    size_t fact_count;

    /* Only where there is a state: */
    size_t memory;
    double fill;         /* from 0 to 1; NaN if it has no limit */
    lk_fact error;       /* at present; its name is a phrase that says what it measures */
    const char *warning; /* NULL, or what is wrong and the way out */
    bool is_overfull;    /* it errs more than was asked for */
} lk_description;

/* The sizes of one part, without building it. */
lk_description lk_config_describe(const lk_config *config, lk_part part);

LK_END

#endif
