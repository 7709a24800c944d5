#include "engine/job.h"

/* Buckets in a window or a half-life, where the user chose no length. */
enum { BUCKETS_PER_WINDOW = 60, BUCKETS_PER_HALF_LIFE = 10 };

int64_t period_for_logs(const job *work, const topic *wanted) {
    const lk_question *question = &wanted->question;
    if (question->every) return question->every;
    if (question->half_life > 0)
        return round_period((int64_t)question->half_life / BUCKETS_PER_HALF_LIFE);
    bool ages = work->range.slides || (work->range.last && work->purpose != FOR_ANSWER);
    return ages ? round_period(work->range.last / BUCKETS_PER_WINDOW) : 0;
}

unsigned useful_parts(const topic *wanted) {
    unsigned parts = 0;
    for (unsigned left = wanted->kinds; left; left &= left - 1)
        parts |= lk_parts_for((lk_question_kind)__builtin_ctz(left)).useful;
    return parts;
}

bool can_answer(const topic *wanted, unsigned parts, lk_question_kind *unanswered) {
    for (unsigned left = wanted->kinds; left; left &= left - 1) {
        *unanswered = (lk_question_kind)__builtin_ctz(left);
        if (!(parts & lk_parts_for(*unanswered).answering)) return false;
    }
    return true;
}

lk_measure *measure_for(const topic *wanted, const lk_book *book) {
    size_t index = 0;
    lk_question named = {.subject = wanted->subject, .every = wanted->question.every};
    bool found = lk_book_size(book) == 1 || lk_book_find(book, &named, &index, NULL) == LK_OK;
    return found ? lk_book_measure(book, index) : NULL;
}
