# liblakar. An object library does not pass on the objects of others, so the kernels stay apart.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/simd/*.c src/core/*.c src/sketch/*.c src/book/*.c)
lakar_take_kernels(lakar_kernel sources)
set(kernel_objects ${sources})
list(FILTER kernel_objects INCLUDE REGEX TARGET_OBJECTS)
list(REMOVE_ITEM sources ${kernel_objects})
add_library(lakar_objects OBJECT ${sources})
target_include_directories(lakar_objects
                           PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(lakar_objects PRIVATE LAKAR_VERSION="${PROJECT_VERSION}")

add_library(lakar_static STATIC $<TARGET_OBJECTS:lakar_objects> ${kernel_objects})
add_library(lakar_shared SHARED $<TARGET_OBJECTS:lakar_objects> ${kernel_objects})
set_target_properties(lakar_static PROPERTIES EXPORT_NAME static)
set_target_properties(lakar_shared PROPERTIES EXPORT_NAME lakar VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
foreach(library lakar_static lakar_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME lakar
                                              ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE m)
endforeach()
add_library(lakar::static ALIAS lakar_static)
add_library(lakar::lakar ALIAS lakar_shared)
