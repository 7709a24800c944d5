file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp formats/*.c formats/*.cpp)
lakar_compile_kernels(lakar_ingest kernel_objects)
add_library(lakar_ingest STATIC ${sources} ${kernel_objects} ../base/failure.c)
target_link_libraries(lakar_ingest PUBLIC lakar_base)
