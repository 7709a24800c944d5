find_package(PkgConfig REQUIRED)
pkg_check_modules(INGEST REQUIRED IMPORTED_TARGET libisal libpcre2-8)
find_package(simdjson REQUIRED)

# libarchive's shared object loads libxml2, ICU and nettle, which costs more than the rest of
# start-up together. From the static library only the decompression filters are linked.
find_path(ARCHIVE_INCLUDE_DIR archive.h REQUIRED)
find_library(ARCHIVE_LIBRARY NAMES libarchive.a archive REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET libzstd liblzma liblz4 zlib)
find_package(BZip2 REQUIRED)

# Packing a span's two words into a vector stalls on the stores that have just written them.
add_compile_options(-fno-tree-slp-vectorize)

# These formats spend their time in the inline searches of text.h, so each kernel has its own copy.
file(GLOB tuned formats/access.c formats/alb.c formats/logfmt.c formats/syslog.c
     formats/split.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(REMOVE_ITEM sources ${tuned})
lakar_compile_kernels(lakar_ingest kernel_objects ${tuned})
add_library(lakar_ingest STATIC ${sources} ${kernel_objects})
target_include_directories(lakar_ingest SYSTEM PRIVATE ${ARCHIVE_INCLUDE_DIR})
target_link_libraries(lakar_ingest
                      PUBLIC lakar_base
                      PRIVATE PkgConfig::INGEST simdjson::simdjson ${ARCHIVE_LIBRARY}
                              PkgConfig::CODECS BZip2::BZip2)
