/* Time zones: the one that --tz names, and its offset at a wall-clock time. */
#include "ingest/time/reading.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The C library takes a name that it does not know for UTC, so look for the zone's file. */
static bool zone_is_installed(const char *name) {
    const char *folder = getenv("TZDIR");
    char path[PATH_MAX], magic[4];
    snprintf(path, sizeof path, "%s/%s", folder && *folder ? folder : "/usr/share/zoneinfo", name);
    FILE *file = name[0] == '/' ? NULL : fopen(path, "rb");
    if (!file) return false;
    bool found = fread(magic, sizeof magic, 1, file) == 1 && !memcmp(magic, "TZif", sizeof magic);
    fclose(file);
    return found;
}

bool time_zone_open(time_zone *zone, const char *name, failure *why) {
    *zone = (time_zone){name ? ZONE_FIXED : ZONE_UNSAID, 0};
    if (!name) return true;
    time_cursor in = {name, name + strlen(name)};
    if (read_offset(&in, &zone->offset) && in.next == in.end) return true;
    if (!zone_is_installed(name))
        return failed(why,
                      "--tz: unknown time zone '%s'; give UTC, an offset such as +02:00, or a name "
                      "such as Europe/Berlin (names need the tzdata package)",
                      name);
    if (setenv("TZ", name, 1)) return failed(why, "out of memory");
    tzset();
    *zone = (time_zone){ZONE_NAMED, 0};
    return true;
}

static struct tm zone_at(int64_t time) {
    time_t instant = time;
    struct tm found = {.tm_zone = ""};
    localtime_r(&instant, &found);
    return found;
}

/* Not mktime(): its reading of an hour that occurs twice depends on the call before. */
bool time_zone_offset(time_zone zone, int64_t local, const char *name, int32_t *offset,
                      bool *steady) {
    *offset = zone.offset;
    *steady = true;
    if (zone.kind != ZONE_NAMED) return !*name || zone.kind == ZONE_FIXED;

    int64_t midnight = floor_divide(local, DAY) * DAY;
    struct tm early = zone_at(midnight - DAY), late = zone_at(midnight + 2 * DAY);
    *steady = early.tm_gmtoff == late.tm_gmtoff;
    bool is_late = false;
    if (*name) {
        bool fits_early = !strcmp(name, early.tm_zone), fits_late = !strcmp(name, late.tm_zone);
        if (!fits_early && !fits_late) return false;
        is_late = !fits_early;
    }
    if (!*steady && (!*name || !strcmp(early.tm_zone, late.tm_zone)))
        is_late = zone_at(local - early.tm_gmtoff).tm_gmtoff != early.tm_gmtoff &&
                  zone_at(local - late.tm_gmtoff).tm_gmtoff == late.tm_gmtoff;
    *offset = (int32_t)(is_late ? late.tm_gmtoff : early.tm_gmtoff);
    return true;
}
