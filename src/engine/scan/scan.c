/* All threads do the same: hold an input just long enough to take its next block, let go of it, and
 * read and parse it. So one file is split across threads, a pipe is read or decompressed while
 * earlier blocks are parsed, and a thread that finds every open input held opens the next one.
 *
 * The calling thread is worker 0. It alone pauses the others, to tick.
 *
 * Blocks finish in any order, so a line number starts as the lines of the blocks that have
 * finished and grows as earlier ones finish after it. */
#include "engine/scan/input.h"

#include "base/monotonic.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    TICK_MICROSECONDS = 100000,
    WORK_FOR_THREADS = 512 << 10, /* bytes of text that are parsed sooner than threads start */
    OPEN_LIMIT = 128,
};

typedef struct {
    struct scan *scan;
    unsigned number;
    pthread_t thread;
    reader *reader;
    window view;
    scan_input *input; /* while it has a block */
    uint64_t block, lines_before;
} worker;

typedef struct {
    bool happened;
    bool names_input;
    size_t input;
    uint64_t block, line; /* line 0 if no record is to blame */
    failure why;
} scan_error;

typedef struct scan {
    const scan_job *job;
    const scan_consumer *consumer;
    query wanted;
    worker *workers;
    unsigned started;

    pthread_mutex_t lock; /* guards what follows, the logs' findings and the workers' blocks */
    pthread_cond_t changed;
    scan_input *open;
    size_t open_count, next_path;
    unsigned busy;
    bool paused, stopped, finished_early;
    uint64_t bytes_read, text_read, total_bytes;
    int64_t next_tick;
    scan_findings found;
    scan_error error;
} scan;

/* Keeps the error that one thread would have met first. */
static void fail(scan *self, const scan_error *error) {
    const scan_error *held = &self->error;
    if (!held->happened || error->input < held->input ||
        (error->input == held->input && error->block < held->block))
        self->error = *error;
    self->error.happened = self->stopped = true;
}

static bool has_records(const scan *self, const log_input *log) {
    uint64_t records = 0;
    for (const pick_tally *own = log->picks; own < log->picks + self->wanted.pick_count; own++)
        records += own->records + own->filtered + own->missing.count + own->malformed.count;
    return records > 0;
}

static void close_input(scan *self, scan_input *in) {
    scan_error error = {.names_input = true, .input = in->index};
    if (!scan_input_finish(in, &error.why)) {
        self->error.happened &= self->error.input != in->index; /* the truncation is the cause */
        fail(self, &error);
    }
    if (in->planned && has_records(self, in->log) &&
        (!self->found.format || in->index < self->found.example)) {
        name_list earlier = self->found.names;
        self->found.format = in->plan.format;
        self->found.example = in->index;
        self->found.names = in->names;
        in->names = earlier;
    }
    scan_input **link = &self->open;
    while (*link != in) link = &(*link)->next;
    *link = in->next;
    self->open_count--;
    scan_input_free(in);
}

static scan_input *first_in_state(const scan *self, unsigned state) {
    scan_input *first = NULL;
    for (scan_input *in = self->open; in; in = in->next)
        if (in->state == state && (!first || (state == INPUT_IDLE && in->blocks < first->blocks)))
            first = in;
    return first;
}

static scan_input *open_next(scan *self) {
    scan_input *in = calloc(1, sizeof *in), **link = &self->open;
    if (!in) {
        fail(self, &(scan_error){.why = {.message = "out of memory"}});
        return NULL;
    }
    in->index = self->next_path++;
    in->log = &self->job->logs[in->index];
    in->source = in->log->opened;
    in->log->opened = (source){0};
    in->repeat = self->job->repeat ? &self->job->repeat[in->index] : NULL;
    while (*link) link = &(*link)->next;
    self->open_count++;
    return *link = in;
}

/* Each open input may have a decoder, with megabytes of its own. */
static bool may_open_next(const scan *self) {
    size_t active = 0;
    for (const scan_input *in = self->open; in; in = in->next) active += in->state != INPUT_IDLE;
    return self->next_path < self->job->log_count && self->open_count < OPEN_LIMIT &&
           (!self->job->open_logs || active < self->job->open_logs);
}

/* An idle pipe must not keep the inputs after it waiting: it may wait for them. */
static scan_input *choose_input(scan *self) {
    if (self->paused) return NULL;
    scan_input *in = first_in_state(self, INPUT_READY);
    if (in) return in;
    return may_open_next(self) ? open_next(self) : first_in_state(self, INPUT_IDLE);
}

static void add_trouble(const worker *me, const trouble *found, uint64_t lines, trouble *all) {
    uint64_t count = all->count + found->count;
    if (all->count > 0 && me->block < all->block) all->line += lines;
    if (found->count > 0 && (all->count == 0 || me->block < all->block)) {
        *all = *found;
        all->block = me->block;
        all->line += me->lines_before;
    }
    all->count = count;
}

static void add_block(worker *me, const block_tally *part) {
    scan *self = me->scan;
    scan_input *in = me->input;
    for (size_t i = 0; i < self->wanted.pick_count; i++) {
        const pick_tally *own = &part->picks[i];
        pick_tally *all = &in->log->picks[i];
        all->records += own->records;
        all->filtered += own->filtered;
        all->rounded += own->rounded;
        add_trouble(me, &own->missing, part->lines, &all->missing);
        add_trouble(me, &own->malformed, part->lines, &all->malformed);
        self->stopped |=
            self->job->selections->strict && all->missing.count + all->malformed.count > 0;
    }
    in->lines += part->lines;
    for (worker *other = self->workers; other < self->workers + self->started; other++)
        if (other->input == in && other->block > me->block) other->lines_before += part->lines;
    scan_error *error = &self->error;
    if (error->line > 0 && error->input == in->index && error->block > me->block)
        error->line += part->lines;
    self->found.seen |= part->seen;
}

static void count_bytes(scan *self, const scan_input *in) {
    if (!in->source.file) return;
    self->bytes_read += source_bytes_read(&in->source) - in->log->bytes;
    in->log->bytes = source_bytes_read(&in->source);
}

static void *work(void *context);

static void start_threads(scan *self) {
    while (self->started < self->job->threads) {
        worker *helper = &self->workers[self->started];
        if (pthread_create(&helper->thread, NULL, work, helper) != 0) break;
        self->started++;
    }
}

static void let_go(worker *me, scan_input *in, flow state, size_t size) {
    scan *self = me->scan;
    me->input = in;
    me->block = in->blocks++;
    me->lines_before = in->preamble_lines + in->lines;
    count_bytes(self, in);
    in->state = state == FLOW_OK ? INPUT_READY : state == FLOW_IDLE ? INPUT_IDLE : INPUT_DRAINED;
    bool was_small = self->text_read < WORK_FOR_THREADS;
    self->text_read += size;
    if (was_small && self->text_read >= WORK_FOR_THREADS &&
        (state != FLOW_END || self->next_path < self->job->log_count))
        start_threads(self);
    pthread_cond_signal(&self->changed);
}

static bool pass_batch(void *context, const record_batch *batch, failure *why) {
    const worker *me = context;
    const scan_consumer *consumer = me->scan->consumer;
    return consumer->batch(consumer->context, me->number, me->input->index, batch, why);
}

static bool parse_block(worker *me, layout *plan, lk_key block, block_tally *part,
                        scan_error *error) {
    if (!window_load(&me->view, &error->why)) return false;
    if (!me->reader) me->reader = reader_new(&me->scan->wanted);
    bool ok = me->reader ? reader_read(me->reader, plan, block, pass_batch, me, part, &error->why)
                         : failed(&error->why, "out of memory");
    error->line = part->failed_line;
    error->names_input = error->line > 0;
    return ok;
}

/* Entered and left with the lock. */
static void take_turn(worker *me, scan_input *in) {
    scan *self = me->scan;
    in->state = INPUT_HELD;
    in->workers++;
    self->busy++;
    pthread_mutex_unlock(&self->lock);

    scan_error error = {.names_input = true, .input = in->index};
    lk_key block;
    layout plan;
    flow state = scan_input_next(in, &self->wanted, self->consumer->tick != NULL, &me->view, &block,
                                 &plan, &error.why);
    error.line = in->source.overlong;
    pthread_mutex_lock(&self->lock);
    let_go(me, in, state, block.size);
    pthread_mutex_unlock(&self->lock);

    block_tally part;
    block_tally_clear(&part, &self->wanted);
    bool ok =
        state != FLOW_FAILED && (block.size == 0 || parse_block(me, &plan, block, &part, &error));
    pthread_mutex_lock(&self->lock);
    add_block(me, &part);
    error.block = me->block;
    if (error.line > 0) error.line += me->lines_before;
    if (!ok) fail(self, &error);
    me->input = NULL;
    self->busy--;
    bool closes = --in->workers == 0 && in->state == INPUT_DRAINED;
    if (closes) close_input(self, in);
    if (closes || self->busy == 0 || self->stopped) pthread_cond_broadcast(&self->changed);
}

/* 0 if a pipe is among the inputs. */
static uint64_t total_size(const scan_job *job) {
    uint64_t total = 0;
    for (size_t i = 0; i < job->log_count; i++) {
        struct stat status;
        if (job->repeat)
            total += job->repeat[i].bytes;
        else if (is_regular_input(job->logs[i].path, &status))
            total += (uint64_t)status.st_size;
        else
            return 0;
    }
    return total;
}

static void tick(scan *self) {
    scan_error error = {.input = SIZE_MAX};
    if (!self->consumer->tick(self->consumer->context, self->bytes_read, self->total_bytes,
                              &self->finished_early, &error.why))
        fail(self, &error);
    self->stopped |= self->finished_early;
    self->next_tick = monotonic_microseconds() + TICK_MICROSECONDS;
}

/* Worker 0's own duty. False if it was not due. */
static bool pause_to_tick(scan *self) {
    if (!self->consumer->tick || monotonic_microseconds() < self->next_tick) return false;
    self->paused = true;
    while (self->busy > 0) pthread_cond_wait(&self->changed, &self->lock);
    if (!self->stopped) tick(self);
    self->paused = false;
    pthread_cond_broadcast(&self->changed);
    return true;
}

static void wait_for_change(worker *me) {
    scan *self = me->scan;
    struct timespec due = {self->next_tick / 1000000, self->next_tick % 1000000 * 1000};
    if (me->number == 0 && self->consumer->tick)
        pthread_cond_timedwait(&self->changed, &self->lock, &due);
    else
        pthread_cond_wait(&self->changed, &self->lock);
}

static void *work(void *context) {
    worker *me = context;
    scan *self = me->scan;
    pthread_mutex_lock(&self->lock);
    while (!self->stopped && (self->open || self->next_path < self->job->log_count)) {
        if (me->number == 0 && pause_to_tick(self)) continue;
        scan_input *in = choose_input(self);
        if (in)
            take_turn(me, in);
        else if (!self->stopped)
            wait_for_change(me);
    }
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    window_free(&me->view);
    reader_free(me->reader);
    return NULL;
}

static bool report(const scan *self, failure *why) {
    const scan_error *error = &self->error;
    *why = error->why;
    if (!error->names_input) return false;
    const char *name = source_name(self->job->logs[error->input].path);
    if (error->line == 0) return failed(why, "%s: %s", name, error->why.message);
    return failed(why, "%s, line %" PRIu64 ": %s", name, error->line, error->why.message);
}

static bool run(scan *self, failure *why) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&self->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    if (self->consumer->tick) self->total_bytes = total_size(self->job);
    self->next_tick = monotonic_microseconds() + TICK_MICROSECONDS;

    work(&self->workers[0]);
    for (unsigned i = 1; i < self->started; i++) pthread_join(self->workers[i].thread, NULL);
    bool complete =
        self->finished_early || (!self->open && self->next_path == self->job->log_count);
    while (self->open) close_input(self, self->open);
    pthread_cond_destroy(&self->changed);
    if (self->error.happened) return report(self, why);
    return scan_verdict(self->job, &self->found, complete, why);
}

bool scan_logs(const scan_job *job, const scan_consumer *consumer, failure *why) {
    unsigned threads = job->threads > 0 ? job->threads : 1;
    scan self = {.job = job,
                 .consumer = consumer,
                 .workers = calloc(threads, sizeof(worker)),
                 .started = 1,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .found = {.wanted = &self.wanted}};
    if (!self.workers) return failed(why, "out of memory");
    for (unsigned i = 0; i < threads; i++) self.workers[i] = (worker){.scan = &self, .number = i};
    bool ok =
        query_compile(&self.wanted, job->selections, job->selection_count, why) && run(&self, why);
    names_free(&self.found.names);
    query_free(&self.wanted);
    free(self.workers);
    return ok;
}
