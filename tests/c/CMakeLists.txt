find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# One program per test_*.c: those in sketch/ need the library alone.
function(lakar_tests folder library)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/test_*.c)
  foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE . ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${name} PRIVATE ${library} PkgConfig::CMOCKA m)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endfunction()

lakar_tests(sketch lakar::static)
if(LAKAR_COMMAND)
  lakar_tests(ingest lakar_run)
endif()
