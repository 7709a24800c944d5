find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# One program per test_*.c: those in sketch/ and book/ need the library alone.
function(lakar_tests folder library)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/test_*.c)
  foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${name} PRIVATE ${library} PkgConfig::CMOCKA Threads::Threads m)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endfunction()

lakar_tests(sketch lakar::static)
lakar_tests(book lakar::static)
if(LAKAR_COMMAND)
  lakar_tests(ingest lakar_ingest)
  lakar_tests(engine lakar_engine)
endif()

# The shared library hides the inner lk__ names as well. Sanitizers add symbols of their own.
function(lakar_symbols_test library scope allowed)
  add_test(NAME ${library}_symbols
           COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DSCOPE=${scope} -DALLOWED=${allowed}
                   -DLIBRARY=$<TARGET_FILE:${library}> -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
endfunction()

if(NOT LAKAR_SANITIZE AND NOT LAKAR_FUZZ)
  lakar_symbols_test(lakar_static --extern-only ^lk_)
  lakar_symbols_test(lakar_shared --dynamic ^lk_[a-z])
endif()

add_executable(golden ../golden/golden.c)
target_link_libraries(golden PRIVATE lakar::static)
add_test(NAME golden COMMAND golden check ${PROJECT_SOURCE_DIR}/tests/golden)
