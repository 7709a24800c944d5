# Loaded by library.py, which builds the peers itself: they come from several registries.
add_library(library_driver MODULE library/driver.c library/lakar.c)
set_target_properties(library_driver PROPERTIES PREFIX "")
target_link_libraries(library_driver PRIVATE lakar::static)
