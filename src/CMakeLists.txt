# The command's layers. Each links only to those before it.
find_package(Threads REQUIRED)

function(lakar_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  lakar_take_kernels(lakar_${name} sources)
  add_library(lakar_${name} STATIC ${sources})
  target_link_libraries(lakar_${name} PUBLIC ${ARGN})
endfunction()

lakar_layer(base lakar::static Threads::Threads m)
target_include_directories(lakar_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
add_subdirectory(ingest)
lakar_layer(engine lakar_ingest)
lakar_layer(pages lakar_engine)

# The pages' stylesheet, as the initialiser of a byte array.
file(READ pages/document/style.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," style "${style}")
file(CONFIGURE OUTPUT style.css.inc CONTENT "${style}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pages/document/style.css)
target_include_directories(lakar_pages PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.c)
add_executable(lakar ${sources})
target_link_libraries(lakar PRIVATE lakar_pages)
set_target_properties(lakar PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
