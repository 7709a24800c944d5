# One libFuzzer program per fuzz_NAME.c, with its seeds in seeds/NAME. The target run_fuzz_NAME runs
# it for LAKAR_FUZZ_SECONDS, and run_fuzz runs them all. New inputs gather in the build folder.
set(LAKAR_FUZZ_SECONDS 10 CACHE STRING "How long each fuzzer runs")

if(LAKAR_COMMAND)
  file(GLOB fuzzers CONFIGURE_DEPENDS fuzz_*.c)
  set(library lakar_engine)
else()
  set(fuzzers fuzz_load.c)
  set(library lakar::static)
endif()

add_custom_target(run_fuzz)
foreach(source IN LISTS fuzzers)
  get_filename_component(program ${source} NAME_WE)
  string(REGEX REPLACE "^fuzz_" "" name ${program})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE ${library})
  target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
  add_custom_target(run_${program}
                    COMMAND ${program} -seed=1 -timeout=10 -max_total_time=${LAKAR_FUZZ_SECONDS}
                            -verbosity=0 -print_final_stats=1 corpus/${name}
                            ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  add_dependencies(run_fuzz run_${program})
endforeach()
