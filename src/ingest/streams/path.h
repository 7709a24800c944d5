/* What can be told of an input without opening it. "-" is standard input. */
#ifndef LAKAR_INGEST_STREAMS_PATH_H
#define LAKAR_INGEST_STREAMS_PATH_H

#include <stdbool.h>
#include <sys/stat.h>

/* The name to show for a path. */
const char *source_name(const char *path);

/* The same without folders, for a file or a page: those travel, and folders may say who made them.
 */
const char *public_name(const char *path);

bool is_named_like_sketch_file(const char *path);

/* False if it is not there; and also if it is no regular file. */
bool source_status(const char *path, struct stat *status);
bool is_regular_input(const char *path, struct stat *status);

#endif
