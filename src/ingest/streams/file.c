/* The bottom of every stack: a regular file, or a pipe or anything else that has no size. */
#include "ingest/streams/stream.h"

#include "base/monotonic.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define TRUNCATED_MESSAGE                                                                          \
    "it was truncated or rewritten while it was read; run again, or count a copy"

enum {
    HEAD_SIZE = 4096,
    END_SIZE = 512,
    IDLE_MICROSECONDS = 50000,
    PIPE_BUFFER_SIZE = 1 << 20 /* the most that Linux grants by default */
};

bool file_stream_read_at(const file_stream *file, char *into, size_t size, uint64_t offset,
                         failure *why) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->descriptor, into + done, size - done, (off_t)(offset + done));
        if (got == 0) return failed(why, TRUNCATED_MESSAGE);
        if (got < 0 && errno != EINTR) return failed(why, "%s", strerror(errno));
        if (got > 0) done += (size_t)got;
    }
    return true;
}

static flow read_regular(stream *self, char *into, size_t room, size_t *size, failure *why) {
    file_stream *file = (file_stream *)self;
    if (file->offset >= file->last) return FLOW_END;
    if (room > file->last - file->offset) room = (size_t)(file->last - file->offset);
    if (!file_stream_read_at(file, into, room, file->offset, why)) return FLOW_FAILED;
    if (file->offset == file->first) {
        file->head_size = room < HEAD_SIZE ? room : HEAD_SIZE;
        file->head_hash = XXH3_64bits(into, file->head_size);
    }
    *size = room;
    file->offset += *size;
    return FLOW_OK;
}

/* Waits add up, or a trickle of lines would never leave a pipe idle. */
static int wait_for_input(file_stream *file) {
    struct pollfd wanted = {file->descriptor, POLLIN, 0};
    int64_t start = monotonic_microseconds(), left = (IDLE_MICROSECONDS - file->waited) / 1000;
    int ready = left > 0 ? poll(&wanted, 1, (int)left) : 0;
    file->waited = ready == 0 ? 0 : file->waited + monotonic_microseconds() - start;
    return ready;
}

static flow read_pipe(stream *self, char *into, size_t room, size_t *size, failure *why) {
    file_stream *file = (file_stream *)self;
    int ready = wait_for_input(file);
    if (ready == 0) return FLOW_IDLE;
    ssize_t got = ready < 0 ? -1 : read(file->descriptor, into, room);
    if (got < 0 && (errno == EINTR || errno == EAGAIN)) return FLOW_IDLE;
    if (got < 0) return flow_failed(why, "%s", strerror(errno));
    *size = (size_t)got;
    file->offset += *size;
    return got > 0 ? FLOW_OK : FLOW_END;
}

static void release(stream *self) {
    file_stream *file = (file_stream *)self;
    if (!file->is_standard_input) close(file->descriptor);
}

/* Files under /proc claim to be empty, and those under /sys to be a page long. */
static bool has_true_size(int descriptor, const struct stat *status) {
    char last;
    return S_ISREG(status->st_mode) && status->st_size > 0 &&
           (status->st_blocks > 0 || pread(descriptor, &last, 1, status->st_size - 1) == 1);
}

static bool examine(file_stream *file, failure *why) {
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        return failed(why, "%s", strerror(errno));
    if (S_ISDIR(status.st_mode)) return failed(why, "it is a directory; name the files inside it");
    file->device = status.st_dev;
    file->inode = status.st_ino;
    file->changed = status.st_ctim;
    file->is_regular = has_true_size(file->descriptor, &status);
    file->stream.produce = file->is_regular ? read_regular : read_pipe;
    if (S_ISFIFO(status.st_mode)) fcntl(file->descriptor, F_SETPIPE_SZ, PIPE_BUFFER_SIZE);
    if (!file->is_regular) return true;
    /* The shell may have read a part already, as in `(read header; lakar top) < file`. */
    off_t first = file->is_standard_input ? lseek(file->descriptor, 0, SEEK_CUR) : 0;
    file->last = (uint64_t)status.st_size;
    file->first = file->offset =
        first >= 0 && first < status.st_size ? (uint64_t)first : file->last;
    return true;
}

file_stream *file_stream_open(const char *path, failure *why) {
    file_stream *file = calloc(1, sizeof *file);
    if (!file) {
        failure_format(why, "out of memory");
        return NULL;
    }
    file->is_standard_input = strcmp(path, "-") == 0;
    /* Without O_NONBLOCK, opening a FIFO would wait for its writer. */
    file->descriptor =
        file->is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor >= 0) file->stream.release = release;
    if (examine(file, why)) return file;
    stream_free(&file->stream);
    return NULL;
}

static bool hash_at(const file_stream *file, uint64_t offset, size_t size, uint64_t *out,
                    failure *why) {
    char bytes[HEAD_SIZE];
    if (!file_stream_read_at(file, bytes, size, offset, why)) return false;
    *out = XXH3_64bits(bytes, size);
    return true;
}

bool file_stream_check(const file_stream *file, uint64_t *end_hash, failure *why) {
    struct stat status;
    if (!file->is_regular) return true;
    if (fstat(file->descriptor, &status) != 0) return failed(why, "%s", strerror(errno));
    uint64_t size = file->last - file->first, head = file->head_hash;
    size_t end = size < END_SIZE ? size : END_SIZE;
    /* A clock that ticks coarsely may hide a change made just after another. */
    bool may_differ = memcmp(&status.st_ctim, &file->changed, sizeof file->changed) != 0 ||
                      status.st_ctim.tv_sec >= time(NULL) - 1;
    return hash_at(file, file->last - end, end, end_hash, why) &&
           (!may_differ || !file->head_size ||
            hash_at(file, file->first, file->head_size, &head, why)) &&
           (head == file->head_hash || failed(why, TRUNCATED_MESSAGE));
}
