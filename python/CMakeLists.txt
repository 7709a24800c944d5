find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS extension/*.c)
python_add_library(_core MODULE WITH_SOABI ${sources})
target_include_directories(_core PRIVATE extension)
target_link_libraries(_core PRIVATE lakar_static m)
# Keeping the library's symbols private makes calls into it direct, which one key at a time shows.
target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
install(TARGETS _core DESTINATION lakar COMPONENT python)
