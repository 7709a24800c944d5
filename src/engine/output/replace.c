#include "engine/output/replace.h"

#include "ingest/streams/path.h"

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

static int folder_size(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Unlike realpath(), this also follows a link to a file that is yet to be made. */
static void locate(const char *path, destination *out) {
    enum { MOST_LINKS = 40 };
    out->exists = stat(path, &out->status) == 0;
    snprintf(out->file, sizeof out->file, "%s", path);
    char target[PATH_MAX];
    ssize_t size;
    for (int i = 0; i < MOST_LINKS && (size = readlink(out->file, target, sizeof target)) > 0;
         i++) {
        size_t kept = target[0] == '/' ? 0 : (size_t)folder_size(out->file);
        snprintf(out->file + kept, sizeof out->file - kept, "%.*s", (int)size, target);
    }
    int folder = folder_size(out->file);
    snprintf(out->folder, sizeof out->folder, "%.*s", folder ? folder : 2,
             folder ? out->file : "./");
}

static bool file_begins_with(const char *path, const char *start) {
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
        if (is_regular_input(inputs[i], &input) && input.st_dev == output->st_dev &&
            input.st_ino == output->st_ino)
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
    if (!to.exists && access(path, F_OK) != 0 && errno != ENOENT) return cannot_write(path, why);
    if (to.exists && S_ISDIR(to.status.st_mode))
        return failed(why, "cannot write %s: it is a folder", path);
    if (to.exists && !S_ISREG(to.status.st_mode)) return true;
    if (access(to.folder, W_OK) != 0 || (to.exists && access(to.file, W_OK) != 0))
        return cannot_write(path, why);
    if (!to.exists) return true;

    bool is_sketch = kind == OUTPUT_SKETCH,
         has_content = file_begins_with(path, is_sketch ? LK_MAGIC : "<!doctype html>");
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

/* A group may read the file if it may read every input, so the file takes that group if it can. */
static bool take_inputs_permissions(int descriptor, const output *wanted) {
    mode_t mask = umask(0), mode = 0666 & ~mask;
    umask(mask);
    gid_t group = (gid_t)-1;
    for (size_t i = 0; i < wanted->input_count; i++) {
        struct stat input;
        if (!is_regular_input(wanted->inputs[i], &input) || input.st_mode & S_IROTH) continue;
        mode &= ~(mode_t)S_IRWXO;
        if (!(input.st_mode & S_IRGRP) || (group != (gid_t)-1 && group != input.st_gid))
            mode &= ~(mode_t)S_IRWXG;
        group = input.st_gid;
    }
    if (group != (gid_t)-1 && mode & S_IRWXG && fchown(descriptor, (uid_t)-1, group) != 0)
        mode &= ~(mode_t)S_IRWXG;
    return fchmod(descriptor, mode) == 0;
}

static bool take_permissions(int descriptor, const output *wanted, const destination *to) {
    if (!to->exists) return take_inputs_permissions(descriptor, wanted);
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

/* A file being written. Where the system allows it has no name, so that a kill leaves nothing. */
typedef struct {
    int descriptor;
    char name[PATH_MAX + 32]; /* empty while it has none */
} draft;

static bool open_draft(draft *file, const destination *to) {
    bool can_name_later = access("/proc/self/fd", X_OK) == 0;
    file->name[0] = '\0';
    file->descriptor = can_name_later ? open(to->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600) : -1;
    if (file->descriptor >= 0) return true;
    snprintf(file->name, sizeof file->name, "%s.lakar-XXXXXX", to->folder);
    file->descriptor = mkostemp(file->name, O_CLOEXEC);
    return file->descriptor >= 0;
}

static bool link_draft(const draft *file, const char *name) {
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", file->descriptor);
    return linkat(AT_FDCWD, file->name[0] ? file->name : unnamed, AT_FDCWD, name,
                  AT_SYMLINK_FOLLOW) == 0;
}

/* Only a link refuses a name that is taken, and only a rename replaces one. A file system without
 * links gets the rename in both cases. */
static bool put_in_place(draft *file, const destination *to, bool must_be_new) {
    if (must_be_new || !to->exists) {
        if (link_draft(file, to->file)) return true;
        if (must_be_new && errno == EEXIST) return false;
    }
    if (!file->name[0]) {
        struct stat status;
        char name[sizeof file->name];
        if (fstat(file->descriptor, &status) != 0) return false;
        snprintf(name, sizeof name, "%s.lakar-%jx", to->folder, (uintmax_t)status.st_ino);
        if (!link_draft(file, name)) return false;
        memcpy(file->name, name, sizeof name);
    }
    if (rename(file->name, to->file) != 0) return false;
    file->name[0] = '\0';
    return true;
}

static bool write_beside(const output *wanted, const destination *to, fill_file fill, void *context,
                         failure *why) {
    const char *path = wanted->path;
    draft file;
    if (!open_draft(&file, to)) return cannot_write(path, why);
    FILE *out = fdopen(file.descriptor, "wb");
    bool ok = (out ? fill_and_flush(path, out, fill, context, why) : cannot_write(path, why)) &&
              ((take_permissions(file.descriptor, wanted, to) && fsync(file.descriptor) == 0) ||
               cannot_write(path, why)) &&
              (!wanted->approve || wanted->approve(wanted->context, file.descriptor, why));
    if (ok && !put_in_place(&file, to, wanted->must_be_new)) {
        if (errno == EEXIST && wanted->must_be_new) why->cause = CAUSE_TAKEN;
        ok = cannot_write(path, why);
    }
    if (file.name[0]) unlink(file.name);
    if (out)
        fclose(out);
    else
        close(file.descriptor);
    return ok && (sync_folder(to->folder) || cannot_write(path, why));
}

bool replace_file(const output *wanted, fill_file fill, void *context, failure *why) {
    const char *path = wanted->path;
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
    bool ok = write_beside(wanted, &to, fill, context, why);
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

bool save_book(const output *to, const lk_book *book, failure *why) {
    return replace_file(to, fill_with_book, (void *)book, why);
}
