/* lakar: streaming sketches with honest error bounds. common.h states the conventions. */
#ifndef LAKAR_LAKAR_H
#define LAKAR_LAKAR_H

#include <lakar/amount.h>
#include <lakar/bloom.h>
#include <lakar/book.h>
#include <lakar/cms.h>
#include <lakar/common.h>
#include <lakar/cuckoo.h>
#include <lakar/exact.h>
#include <lakar/file.h>
#include <lakar/hash.h>
#include <lakar/hll.h>
#include <lakar/measure.h>
#include <lakar/parts.h>
#include <lakar/provenance.h>
#include <lakar/question.h>
#include <lakar/summary.h>
#include <lakar/timeline.h>
#include <lakar/top.h>

#endif
