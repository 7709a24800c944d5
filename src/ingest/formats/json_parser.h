/* simdjson behind a C interface: the values at some paths of JSON objects. */
#ifndef LAKAR_INGEST_FORMATS_JSON_PARSER_H
#define LAKAR_INGEST_FORMATS_JSON_PARSER_H

#include <lakar/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The caller checks the depth, which bounds the recursion. */
enum { JSON_DEPTH_LIMIT = 1024, JSON_PATH_LIMIT = 32, JSON_GROUP_LIMIT = 64 };

typedef struct json_parser json_parser;

typedef enum { JSON_OK, JSON_INVALID, JSON_NOT_UTF8, JSON_NO_MEMORY } json_status;

json_parser *json_parser_new(void);
void json_parser_free(json_parser *parser);

/* Sets values[i * path_count + j] to the JSON text at paths[j], a piece of objects[i], or to
 * {NULL, 0}. In a path, dots part names or belong to them, and an index is written [0] or .0. A
 * name in another letter case serves if the very spelling is not there. One bad object fails all.
 */
json_status json_find(json_parser *parser, const lk_key *objects, size_t count, const lk_key *paths,
                      unsigned path_count, lk_key *values);

/* Reports the path of each value that holds no other, and of the first item of each array. */
json_status json_list(json_parser *parser, lk_key object, void (*found)(void *context, lk_key path),
                      void *context);

#ifdef __cplusplus
}
#endif

#endif
