#include "ingest/streams/path.h"

#include <string.h>
#include <unistd.h>

const char *source_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

const char *public_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : source_name(path);
}

bool is_named_like_sketch_file(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && strcmp(extension, ".lk") == 0;
}

bool source_status(const char *path, struct stat *status) {
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0;
}

bool is_regular_input(const char *path, struct stat *status) {
    return source_status(path, status) && S_ISREG(status->st_mode);
}
