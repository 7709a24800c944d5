/* Touching a mapped page that its file no longer has raises SIGBUS. Keys point into the mapping
 * while the consumer runs, perhaps under a lock, so the handler cannot jump out. It maps zeros over
 * the window and leaves a mark; the work runs to its end and is then thrown away. */
#include "ingest/window.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static _Thread_local window *mapped_window;

static void on_bus_error(int number, siginfo_t *info, void *context) {
    (void)context;
    window *view = mapped_window;
    if (view && (uintptr_t)info->si_addr - (uintptr_t)view->mapping < view->mapped_size &&
        mmap(view->mapping, view->mapped_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
             -1, 0) != MAP_FAILED) {
        view->lost_pages = true;
        return;
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_bus_errors(void) {
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
}

bool window_reserve(window *view, size_t size) {
    if (size <= view->capacity) return true;
    char *buffer = realloc(view->buffer, size + TEXT_PADDING);
    if (!buffer) return false;
    view->buffer = buffer;
    view->capacity = size;
    return true;
}

const char *window_map(window *view, int descriptor, uint64_t offset, size_t size) {
    if (view->mapped_size == 0) catch_bus_errors(); /* its first mapping */
    size_t lead = (size_t)(offset % (uint64_t)sysconf(_SC_PAGESIZE));
    char *mapping =
        mmap(NULL, lead + size, PROT_READ, MAP_SHARED, descriptor, (off_t)(offset - lead));
    if (mapping == MAP_FAILED) return NULL;
    view->mapping = mapping;
    view->mapped_size = lead + size;
    mapped_window = view;
    return mapping + lead;
}

bool window_unmap(window *view) {
    if (!view->mapping) return true;
    munmap(view->mapping, view->mapped_size);
    bool intact = !view->lost_pages;
    mapped_window = NULL;
    view->mapping = NULL;
    view->lost_pages = false;
    return intact;
}

void window_free(window *view) {
    window_unmap(view);
    free(view->buffer);
    *view = (window){0};
}
