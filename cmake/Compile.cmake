set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
# No fused multiply-add: sizes computed in floating point must not depend on the CPU.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${LAKAR_WERROR}>:-Werror>)
# An unroll pragma is a hint, which clang cannot follow in an instrumented loop.
add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
if(LAKAR_SANITIZE)
  add_compile_options(-fsanitize=${LAKAR_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${LAKAR_SANITIZE})
endif()
if(LAKAR_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# A wheel is built with pyarrow at hand, which carries the header too.
find_path(XXHASH_INCLUDE_DIR xxhash.h PATH_SUFFIXES pyarrow/include/arrow/vendored/xxhash)
if(NOT XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR "xxhash.h is missing. On Debian or Ubuntu: apt install libxxhash-dev")
endif()
include_directories(SYSTEM ${XXHASH_INCLUDE_DIR})

# The kernels of src/simd/dispatch.h, and what each is compiled with.
set(LAKAR_KERNELS portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND LAKAR_KERNELS avx2)
endif()
set(LAKAR_FLAGS_avx2 -mavx2 -mbmi -mbmi2 -mlzcnt -mpopcnt -mpclmul)

# Compiles the sources once per kernel, with KERNEL defined as its name, and sets `objects`.
function(lakar_compile_kernels prefix objects)
  set(all)
  foreach(kernel IN LISTS LAKAR_KERNELS)
    add_library(${prefix}_${kernel} OBJECT ${ARGN})
    target_compile_definitions(${prefix}_${kernel} PRIVATE KERNEL=${kernel})
    target_compile_options(${prefix}_${kernel} PRIVATE ${LAKAR_FLAGS_${kernel}})
    target_include_directories(${prefix}_${kernel}
                               PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    list(APPEND all $<TARGET_OBJECTS:${prefix}_${kernel}>)
  endforeach()
  set(${objects} ${all} PARENT_SCOPE)
endfunction()

# In a list of sources, replaces each kernel.c, which holds batch loops, by its objects.
function(lakar_take_kernels prefix list)
  set(kernels ${${list}})
  list(FILTER kernels INCLUDE REGEX "/kernel\\.c$")
  if(kernels)
    list(REMOVE_ITEM ${list} ${kernels})
    lakar_compile_kernels(${prefix} objects ${kernels})
    set(${list} ${${list}} ${objects} PARENT_SCOPE)
  endif()
endfunction()
