/* The scan's promises that the command cannot be made to show on cue. */
#include "testing.h"

#include "engine/scan/scan.h"
#include "ingest/streams/source.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/lakar-scan-XXXXXX";
static const char *const paths[] = {"a.log", "b.log", "c.log"};
static const unsigned thread_counts[] = {1, 2, 3, 8};

typedef struct observer {
    atomic_uint_fast64_t keys, hash_sum;
    atomic_int running, batches;
    void (*on_third_batch)(void);
    bool (*on_tick)(struct observer *seen); /* true ends the scan */
    unsigned ticks;
    int pipe_end;
} observer;

static bool on_batch(void *context, unsigned worker, size_t input, const record_batch *batch,
                     failure *why) {
    (void)worker, (void)input, (void)why;
    observer *seen = context;
    seen->running++;
    if (++seen->batches == 3 && seen->on_third_batch) seen->on_third_batch();
    uint64_t sum = 0;
    for (size_t i = 0; i < batch->count; i++)
        sum += lk_hash(batch->keys[i].data, batch->keys[i].size, 0);
    seen->hash_sum += sum;
    seen->keys += batch->count;
    seen->running--;
    return true;
}

static bool on_tick(void *context, uint64_t done, uint64_t total, bool *finish, failure *why) {
    (void)done, (void)total;
    observer *seen = context;
    seen->ticks++;
    *finish = seen->on_tick(seen);
    return seen->running == 0 || failed(why, "a tick overlapped a batch");
}

typedef struct {
    observer seen;
    log_input logs[COUNT_OF(paths)];
    pick_tally tallies[COUNT_OF(paths)];
    size_t open_logs;
    failure why;
} outcome;

static bool scan(outcome *out, selection options, size_t count, unsigned threads,
                 const log_input *repeat) {
    for (size_t i = 0; i < count; i++)
        out->logs[i] = (log_input){paths[i], .picks = &out->tallies[i]};
    scan_job job = {&options, 1, out->logs, count, threads, out->open_logs, repeat};
    scan_consumer consumer = {&out->seen, on_batch, out->seen.on_tick ? on_tick : NULL};
    return scan_logs(&job, &consumer, &out->why);
}

static FILE *create(const char *path) {
    unlink(path);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    return file;
}

static void write_text(const char *path, const char *text) {
    FILE *file = create(path);
    fputs(text, file);
    fclose(file);
}

static void write_numbered(const char *path, const char *line, unsigned count) {
    FILE *file = create(path);
    for (unsigned i = 0; i < count; i++) fprintf(file, "%s%u\"}\n", line, i);
    fclose(file);
}

static void lines_of_any_length_are_read_once(void **state) {
    (void)state;
    static char line[4 * BLOCK_SIZE + 100];
    const size_t edges[] = {STRIDE, 2048, SAMPLE_SIZE, BLOCK_SIZE, 4 * BLOCK_SIZE};
    uint64_t seed = 1, sum = 0, count = 0;
    FILE *file = create(paths[0]);
    for (; count < 75000; count++) {
        size_t size = 1 + next_random(&seed) % 40;
        if (count % 3000 == 0) size = edges[count / 3000 % 5] - 2 + count / 15000;
        memset(line, 'a' + (int)(count % 26), size);
        sum += lk_hash(line, size, 0);
        fprintf(file, "%s%.*s", count == 0 ? "" : count % 3 ? "\n" : "\r\n\n", (int)size, line);
    }
    fclose(file);
    for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
        outcome run = {0};
        assert_true(scan(&run, (selection){0}, 1, thread_counts[i], NULL));
        assert_int_equal(run.seen.keys, count);
        assert_int_equal(run.seen.hash_sum, sum);
        assert_int_equal(run.tallies[0].records, count);
    }
}

static void first_lines_are_right_at_any_thread_count(void **state) {
    (void)state;
    FILE *file = create(paths[0]);
    fputs("Title\n\nk,v\n", file);
    for (unsigned row = 0; row < 400000; row++) {
        bool wide = row >= 250000 && row % 1000 == 0, narrow = row >= 150000 && row % 1000 == 1;
        fprintf(file, "\"two\nlines %u\"%s\n", row, wide ? ",1,2" : narrow ? "" : ",1");
    }
    fclose(file);
    for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
        outcome run = {0}, strict = {0};
        assert_true(scan(&run, (selection){.fields = "v"}, 1, thread_counts[i], NULL));
        assert_int_equal(run.tallies[0].malformed.count, 150);
        assert_int_equal(run.tallies[0].missing.count, 250);
        assert_int_equal(run.tallies[0].malformed.line, 4 + 2 * 250000);
        assert_int_equal(run.tallies[0].missing.line, 4 + 2 * 150001);
        assert_false(
            scan(&strict, (selection){.fields = "v", .strict = true}, 1, thread_counts[i], NULL));
        assert_non_null(strstr(strict.why.message, "a.log, line 300006: no field 'v'"));
    }
}

static void truncate_log(void) {
    if (truncate(paths[0], 100) != 0) abort();
}

static void rotate_log(void) {
    if (rename(paths[0], paths[1]) != 0) abort();
}

static void truncation_is_an_error(void **state) {
    (void)state;
    const selection choices[] = {{0}, {.fields = "k"}, {.regex = "(\\d+)"}};
    for (size_t i = 0; i < COUNT_OF(choices) * 2; i++) {
        write_numbered(paths[0], "{\"k\":\"", 400000);
        outcome run = {.seen = {.on_third_batch = truncate_log}};
        assert_false(scan(&run, choices[i / 2], 1, i % 2 ? 4 : 1, NULL));
        assert_non_null(strstr(run.why.message, "a.log: it was truncated"));
    }
}

/* As under a writer that keeps its place: the file is no shorter than it was. */
static void empty_and_regrow_log(void) {
    if (truncate(paths[0], 0) != 0 || truncate(paths[0], 6 << 20) != 0) abort();
}

static void a_log_that_is_emptied_and_grows_again_is_an_error(void **state) {
    (void)state;
    write_numbered(paths[0], "key", 400000);
    outcome run = {.seen = {.on_third_batch = empty_and_regrow_log}};
    assert_false(scan(&run, (selection){0}, 1, 1, NULL));
    assert_non_null(strstr(run.why.message, "a.log: it was truncated or rewritten"));
}

static void a_log_with_another_end_is_not_read_again(void **state) {
    (void)state;
    for (unsigned lines = 2000; lines <= 200000; lines *= 100) {
        write_numbered(paths[0], "key", lines);
        outcome first = {0}, second = {0};
        assert_true(scan(&first, (selection){0}, 1, 2, NULL));
        FILE *file = fopen(paths[0], "r+");
        assert_non_null(file);
        assert_int_equal(fseek(file, -3, SEEK_END), 0);
        fputc('x', file);
        fclose(file);
        assert_false(scan(&second, (selection){0}, 1, 2, first.logs));
        assert_non_null(strstr(second.why.message, "between two passes"));
    }
}

static void a_renamed_log_is_read_to_its_end_but_not_again(void **state) {
    (void)state;
    write_numbered(paths[0], "key", 400000);
    outcome first = {.seen = {.on_third_batch = rotate_log}}, second = {0};
    assert_true(scan(&first, (selection){0}, 1, 2, NULL));
    assert_int_equal(first.seen.keys, 400000);
    write_numbered(paths[0], "key", 400000);
    assert_false(scan(&second, (selection){0}, 1, 2, first.logs));
    assert_non_null(strstr(second.why.message, "between two passes"));
}

static void write_at(const char *path, const char *mode, const char *text) {
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void a_second_pass_reads_the_same_bytes(void **state) {
    (void)state;
    write_numbered(paths[0], "key", 300000);
    write_text(paths[1], "x");
    write_text(paths[2], "");
    outcome first = {0}, second = {0}, third = {0};
    assert_true(scan(&first, (selection){0}, 3, 3, NULL));
    write_at(paths[0], "a", "later\n");
    write_at(paths[2], "a", "later\n");
    assert_true(scan(&second, (selection){0}, 3, 3, first.logs));
    assert_int_equal(second.seen.hash_sum, first.seen.hash_sum);
    write_at(paths[0], "r+", "other");
    assert_false(scan(&third, (selection){0}, 3, 3, first.logs));
}

static void one_log_at_a_time_gives_the_same_keys(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(paths); i++) write_numbered(paths[i], paths[i], 200000);
    outcome all = {0}, in_turn = {.open_logs = 1};
    assert_true(scan(&all, (selection){0}, 3, 8, NULL));
    assert_true(scan(&in_turn, (selection){0}, 3, 8, NULL));
    assert_int_equal(in_turn.seen.keys, 600000);
    assert_int_equal(in_turn.seen.hash_sum, all.seen.hash_sum);
}

static void the_head_hash_knows_a_log_in_disguise(void **state) {
    (void)state;
    write_numbered(paths[0], "key", 1000);
    FILE *grown = create(paths[1]);
    fputs("\xef\xbb\xbf", grown);
    for (unsigned i = 0; i < 2000; i++) fprintf(grown, "key%u\"}\n", i);
    fclose(grown);
    write_numbered(paths[2], "other", 1000);
    outcome run = {0};
    assert_true(scan(&run, (selection){0}, 3, 1, NULL));
    assert_int_equal(run.logs[0].head_hash, run.logs[1].head_hash);
    assert_int_not_equal(run.logs[0].head_hash, run.logs[2].head_hash);
}

/* Sends a line and a half whenever the last line has come through. */
static bool converse(observer *seen) {
    if (seen->keys < seen->ticks - 1) return true;
    return seen->ticks == 4 || write(seen->pipe_end, "y\nke", 4) != 4;
}

static void an_idle_pipe_ticks_with_its_lines_delivered(void **state) {
    (void)state;
    unlink(paths[0]);
    assert_int_equal(mkfifo(paths[0], 0600), 0);
    outcome run = {.seen = {.on_tick = converse, .pipe_end = open(paths[0], O_RDWR)}};
    assert_int_equal(write(run.seen.pipe_end, "ke", 2), 2);
    assert_true(scan(&run, (selection){0}, 1, 2, NULL));
    close(run.seen.pipe_end);
    assert_int_equal(run.seen.keys, 3);
    assert_int_equal(run.seen.hash_sum, 3 * lk_hash("key", 3, 0));
    assert_false(run.logs[0].is_file);
}

static void equal_selections_have_equal_descriptions(void **state) {
    (void)state;
    const char *one[] = {"Status=5XX", "bytes>1e3"}, *other[] = {"BYTES > 1000", "status==5xx"};
    selection_text a, b;
    failure why;
    assert_true(selection_describe(
        &(selection){.fields = "Method, PATH", .where = one, .where_count = 2}, &a, &why));
    assert_true(selection_describe(
        &(selection){.fields = "method,path", .where = other, .where_count = 2}, &b, &why));
    assert_string_equal(a.key, "method,path");
    assert_string_equal(a.filters, "bytes>1000 and status=5xx");
    assert_string_equal(a.key, b.key);
    assert_string_equal(a.filters, b.filters);
    assert_true(selection_describe(&(selection){.fields = "2"}, &a, &why));
    assert_true(selection_describe(&(selection){.fields = "2", .delimiter = ":"}, &b, &why));
    assert_string_not_equal(a.key, b.key);
}

static int enter_folder(void **state) {
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_folder(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(paths); i++) unlink(paths[i]);
    return rmdir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_of_any_length_are_read_once),
        cmocka_unit_test(first_lines_are_right_at_any_thread_count),
        cmocka_unit_test(truncation_is_an_error),
        cmocka_unit_test(a_log_that_is_emptied_and_grows_again_is_an_error),
        cmocka_unit_test(a_log_with_another_end_is_not_read_again),
        cmocka_unit_test(a_renamed_log_is_read_to_its_end_but_not_again),
        cmocka_unit_test(a_second_pass_reads_the_same_bytes),
        cmocka_unit_test(one_log_at_a_time_gives_the_same_keys),
        cmocka_unit_test(the_head_hash_knows_a_log_in_disguise),
        cmocka_unit_test(an_idle_pipe_ticks_with_its_lines_delivered),
        cmocka_unit_test(equal_selections_have_equal_descriptions),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
