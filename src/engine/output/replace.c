#include "engine/output/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where a path really leads: a link is followed, so that it stays a link. */
typedef struct {
    char file[PATH_MAX], folder[PATH_MAX];
    struct stat status;
    bool exists;
} destination;

static bool cannot_write(const char *path, failure *why) {
    return failed(why, "cannot write %s: %s", path, strerror(errno));
}

static void locate(const char *path, destination *out) {
    out->exists = stat(path, &out->status) == 0;
    if (!realpath(path, out->file)) snprintf(out->file, sizeof out->file, "%s", path);
    const char *slash = strrchr(out->file, '/');
    snprintf(out->folder, sizeof out->folder, "%.*s", slash ? (int)(slash - out->file) + 1 : 2,
             slash ? out->file : "./");
}

static bool starts_with(const char *path, const char *start) {
    char head[32] = {0};
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    size_t size = fread(head, 1, strlen(start), file);
    fclose(file);
    return size == strlen(start) && strncasecmp(head, start, size) == 0;
}

static bool is_an_input(const struct stat *output, const char *const *inputs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct stat input;
        int missing =
            strcmp(inputs[i], "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(inputs[i], &input);
        if (!missing && input.st_dev == output->st_dev && input.st_ino == output->st_ino)
            return true;
    }
    return false;
}

bool check_output(const char *path, output_kind kind, const char *const *inputs, size_t input_count,
                  failure *why) {
    if (strcmp(path, "-") == 0)
        return !isatty(STDOUT_FILENO) ||
               failed(why,
                      "the file would be written to the terminal; redirect it, or name a file");
    destination to;
    locate(path, &to);
    if (to.exists && S_ISDIR(to.status.st_mode))
        return failed(why, "cannot write %s: it is a folder", path);
    if (to.exists && !S_ISREG(to.status.st_mode)) return true;
    if (access(to.folder, W_OK) != 0 || (to.exists && access(to.file, W_OK) != 0))
        return cannot_write(path, why);
    if (!to.exists) return true;

    bool is_sketch = kind == OUTPUT_SKETCH,
         has_content = starts_with(path, is_sketch ? LK_MAGIC : "<!doctype html>");
    if (!(is_sketch && has_content) && is_an_input(&to.status, inputs, input_count))
        return failed(why, "writing %s would overwrite an input; choose another name", path);
    const char *suffix = strrchr(to.file, '.'), *expected = is_sketch ? ".lk" : ".html";
    if (has_content || to.status.st_size == 0 || (suffix && strcasecmp(suffix, expected) == 0))
        return true;
    return failed(
        why,
        "writing %s would overwrite a file that is not a %s file; choose another name, or "
        "delete it first",
        path, expected);
}

static bool fill_and_flush(const char *path, FILE *out, fill_file fill, void *context,
                           failure *why) {
    bool filled = fill(context, out, why);
    return fflush(out) != 0 || ferror(out) ? cannot_write(path, why) : filled;
}

static bool write_in_place(const char *path, fill_file fill, void *context, failure *why) {
    FILE *out = fopen(path, "wb");
    if (!out) return cannot_write(path, why);
    bool ok = fill_and_flush(path, out, fill, context, why);
    fclose(out);
    return ok;
}

static bool take_permissions(int descriptor, const destination *to) {
    if (!to->exists) {
        mode_t mask = umask(0);
        umask(mask);
        return fchmod(descriptor, 0666 & ~mask) == 0;
    }
    /* If the old group cannot be kept, its rights must not pass to another. */
    bool same_group = fchown(descriptor, to->status.st_uid, to->status.st_gid) == 0 ||
                      fchown(descriptor, (uid_t)-1, to->status.st_gid) == 0;
    return fchmod(descriptor, to->status.st_mode & (same_group ? 0777 : 0707)) == 0;
}

static bool sync_folder(const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY);
    /* A drop box can be written but not read, and some file systems cannot sync a folder. */
    if (descriptor < 0) return errno == EACCES;
    bool ok = fsync(descriptor) == 0 || errno == EINVAL;
    close(descriptor);
    return ok;
}

static bool write_beside_and_rename(const char *path, const destination *to, fill_file fill,
                                    void *context, failure *why) {
    char temporary[PATH_MAX + 16];
    snprintf(temporary, sizeof temporary, "%s.lakar-XXXXXX", to->folder);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) return cannot_write(path, why);
    FILE *out = fdopen(descriptor, "wb");
    bool ok = out ? fill_and_flush(path, out, fill, context, why) : cannot_write(path, why);
    if (ok && !(take_permissions(descriptor, to) && fsync(descriptor) == 0 &&
                rename(temporary, to->file) == 0))
        ok = cannot_write(path, why);
    if (!ok) unlink(temporary);
    if (out)
        fclose(out);
    else
        close(descriptor);
    return ok && (sync_folder(to->folder) || cannot_write(path, why));
}

bool replace_file(const char *path, fill_file fill, void *context, failure *why) {
    if (strcmp(path, "-") == 0)
        return fill_and_flush("standard output", stdout, fill, context, why);
    destination to;
    locate(path, &to);
    if (to.exists && !S_ISREG(to.status.st_mode)) return write_in_place(path, fill, context, why);
    /* An interrupt waits until the temporary file is gone. */
    sigset_t interrupts, before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &interrupts, &before);
    bool ok = write_beside_and_rename(path, &to, fill, context, why);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

static bool write_to_stream(void *stream, const void *data, size_t size) {
    return fwrite(data, 1, size, stream) == size;
}

static bool fill_with_book(void *book, FILE *out, failure *why) {
    lk_status status = lk_book_write(book, write_to_stream, out);
    return status == LK_OK || failed_for(status == LK_ENOMEM ? CAUSE_MEMORY : CAUSE_NONE, why,
                                         "cannot save: %s", lk_status_text(status));
}

bool save_book(const char *path, const lk_book *book, failure *why) {
    return replace_file(path, fill_with_book, (void *)book, why);
}
