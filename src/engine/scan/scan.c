/* All threads do the same: hold an input just long enough to take its next block, let go of it, and
 * read and parse it. So one file is split across threads, a pipe is read or decompressed while
 * earlier blocks are parsed, and a thread that finds every open input held opens the next one.
 *
 * The calling thread is worker 0. It alone pauses the others, to tick or to pass on a sketch file.
 *
 * Blocks finish in any order, so a line number starts as the lines of the blocks that have
 * finished and grows as earlier ones finish after it. */
#include "engine/scan/input.h"

#include "base/monotonic.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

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
    scan_tally *tallies;
    query wanted;
    worker *workers;
    unsigned started;

    pthread_mutex_t lock; /* guards what follows, the tallies and the workers' blocks */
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

static void close_input(scan *self, scan_input *in) {
    scan_tally *tally = &self->tallies[in->index];
    scan_error error = {.names_input = true, .input = in->index};
    if (!scan_input_finish(in, tally, &error.why)) {
        self->error.happened &= self->error.input != in->index; /* the truncation is the cause */
        fail(self, &error);
    }
    bool has_records = tally->records + tally->filtered + tally->missing + tally->malformed > 0;
    if (in->planned && has_records && (!self->found.format || in->index < self->found.example)) {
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
        fail(self, &(scan_error){.why = {"out of memory"}});
        return NULL;
    }
    in->index = self->next_path++;
    in->path = self->job->paths[in->index];
    in->repeat = self->job->repeat ? &self->job->repeat[in->index] : NULL;
    while (*link) link = &(*link)->next;
    self->open_count++;
    return *link = in;
}

/* An idle pipe must not keep the inputs after it waiting: it may wait for them. */
static scan_input *choose_input(scan *self) {
    if (self->paused || first_in_state(self, INPUT_SKETCH)) return NULL;
    scan_input *in = first_in_state(self, INPUT_READY);
    if (in) return in;
    if (self->next_path < self->job->path_count && self->open_count < OPEN_LIMIT)
        return open_next(self);
    return first_in_state(self, INPUT_IDLE);
}

static void add_trouble(const worker *me, const trouble *found, uint64_t lines, uint64_t *count,
                        uint64_t *first_block, uint64_t *first_line, char *text) {
    if (*count > 0 && me->block < *first_block) *first_line += lines;
    if (found->count > 0 && (*count == 0 || me->block < *first_block)) {
        *first_block = me->block;
        *first_line = me->lines_before + found->line;
        memcpy(text, found->text, sizeof found->text);
    }
    *count += found->count;
}

static void add_block(worker *me, const block_tally *part) {
    scan *self = me->scan;
    scan_input *in = me->input;
    scan_tally *tally = &self->tallies[in->index];
    tally->records += part->records;
    tally->filtered += part->filtered;
    tally->rounded += part->rounded;
    add_trouble(me, &part->missing, part->lines, &tally->missing, &in->first_missing_block,
                &tally->first_missing_line, tally->first_missing);
    add_trouble(me, &part->malformed, part->lines, &tally->malformed, &in->first_malformed_block,
                &tally->first_malformed_line, tally->first_malformed);
    in->lines += part->lines;
    for (worker *other = self->workers; other < self->workers + self->started; other++)
        if (other->input == in && other->block > me->block) other->lines_before += part->lines;
    scan_error *error = &self->error;
    if (error->line > 0 && error->input == in->index && error->block > me->block)
        error->line += part->lines;
    self->found.seen |= part->seen;
    self->stopped |= self->job->selection->strict && tally->missing + tally->malformed > 0;
}

static void count_bytes(scan *self, const scan_input *in) {
    if (!in->source.file) return;
    scan_tally *tally = &self->tallies[in->index];
    self->bytes_read += source_bytes_read(&in->source) - tally->bytes;
    tally->bytes = source_bytes_read(&in->source);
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
    if (state == FLOW_END && in->source.is_sketch) in->state = INPUT_SKETCH;
    bool was_small = self->text_read < WORK_FOR_THREADS;
    self->text_read += size;
    if (was_small && self->text_read >= WORK_FOR_THREADS &&
        (state != FLOW_END || self->next_path < self->job->path_count))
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

    block_tally part = {0};
    bool ok =
        state != FLOW_FAILED && (block.size == 0 || parse_block(me, &plan, block, &part, &error));
    pthread_mutex_lock(&self->lock);
    add_block(me, &part);
    error.block = me->block;
    if (error.line > 0) error.line += me->lines_before;
    if (!ok) fail(self, &error);
    me->input = NULL;
    self->busy--;
    if (--in->workers == 0 && in->state == INPUT_DRAINED) close_input(self, in);
    if (self->busy == 0 || self->stopped) pthread_cond_broadcast(&self->changed);
}

static void pass_sketch_file(scan *self, scan_input *in) {
    const scan_consumer *consumer = self->consumer;
    scan_error error = {.names_input = true, .input = in->index};
    lk_key bytes;
    bool ok = consumer->sketch_file
                  ? source_whole(&in->source, &bytes, &error.why)
                  : failed(&error.why, "it is a sketch file, and a log is needed here");
    error.names_input = !ok;
    if (!ok ||
        !consumer->sketch_file(consumer->context, in->index, bytes.data, bytes.size, &error.why))
        fail(self, &error);
    count_bytes(self, in);
    close_input(self, in);
}

/* 0 if a pipe is among the inputs. */
static uint64_t total_size(const scan_job *job) {
    uint64_t total = 0;
    for (size_t i = 0; i < job->path_count; i++) {
        struct stat status;
        bool is_stdin = strcmp(job->paths[i], "-") == 0;
        if (job->repeat)
            total += job->repeat[i].is_sketch ? 0 : job->repeat[i].bytes;
        else if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(job->paths[i], &status)) == 0 &&
                 S_ISREG(status.st_mode))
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

/* Worker 0's own duties. False if there were none. */
static bool pause_for_duties(scan *self) {
    bool tick_due = self->consumer->tick && monotonic_microseconds() >= self->next_tick;
    if (!tick_due && !first_in_state(self, INPUT_SKETCH)) return false;
    self->paused = true;
    while (self->busy > 0) pthread_cond_wait(&self->changed, &self->lock);
    for (scan_input *in; !self->stopped && (in = first_in_state(self, INPUT_SKETCH));)
        pass_sketch_file(self, in);
    if (tick_due && !self->stopped) tick(self);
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
    while (!self->stopped && (self->open || self->next_path < self->job->path_count)) {
        if (me->number == 0 && pause_for_duties(self)) continue;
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
    if (!error->names_input) return failed(why, "%s", error->why.message);
    const char *name = source_name(self->job->paths[error->input]);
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
        self->finished_early || (!self->open && self->next_path == self->job->path_count);
    while (self->open) close_input(self, self->open);
    pthread_cond_destroy(&self->changed);
    if (self->error.happened) return report(self, why);
    return scan_verdict(self->job, &self->found, self->tallies, complete, why);
}

bool scan_inputs(const scan_job *job, const scan_consumer *consumer, scan_tally *tallies,
                 failure *why) {
    unsigned threads = job->threads > 0 ? job->threads : 1;
    scan self = {.job = job,
                 .consumer = consumer,
                 .tallies = tallies,
                 .workers = calloc(threads, sizeof(worker)),
                 .started = 1,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .found = {.wanted = &self.wanted}};
    if (!self.workers) return failed(why, "out of memory");
    for (unsigned i = 0; i < threads; i++) self.workers[i] = (worker){.scan = &self, .number = i};
    for (size_t i = 0; i < job->path_count; i++) tallies[i] = (scan_tally){0};
    bool ok = query_compile(&self.wanted, job->selection, why) && run(&self, why);
    names_free(&self.found.names);
    query_free(&self.wanted);
    free(self.workers);
    return ok;
}
