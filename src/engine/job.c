#include "engine/job.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

lk_config with_typed_sizes(lk_config config, const typed_sizes *sizes) {
    const lk_config *typed = &sizes->config;
    if (typed->parts) config.parts = typed->parts;
    if (typed->cms.width) config.cms.width = typed->cms.width;
    if (typed->cms.depth) config.cms.depth = typed->cms.depth;
    if (typed->cms.counter_bits) config.cms.counter_bits = typed->cms.counter_bits;
    if (typed->precision) config.precision = typed->precision;
    if (typed->top.keep) config.top = typed->top;
    if (typed->capacity) config.capacity = typed->capacity;
    if (typed->fp_rate > 0) config.fp_rate = typed->fp_rate;
    return config;
}

bool agrees_with_typed_sizes(const lk_config *config, uint64_t seed, const typed_sizes *sizes,
                             failure *why) {
    const lk_config *typed = &sizes->config;
    const struct {
        const char *name;
        unsigned parts;
        double typed, saved;
    } parameters[] = {
        {"width (--epsilon or --width)", LK_CMS, (double)typed->cms.width,
         (double)config->cms.width},
        {"depth (--delta or --depth)", LK_CMS, typed->cms.depth, config->cms.depth},
        {"--counter-bits", LK_CMS, typed->cms.counter_bits, config->cms.counter_bits},
        {"--precision", LK_HLL, typed->precision, config->precision},
        {"--capacity", LK_BLOOM | LK_CUCKOO, (double)typed->capacity, (double)config->capacity},
        {"--fp-rate", LK_BLOOM | LK_CUCKOO, typed->fp_rate, config->fp_rate},
    };
    for (size_t i = 0; i < sizeof parameters / sizeof *parameters; i++) {
        if ((config->parts & parameters[i].parts) && parameters[i].typed > 0 &&
            parameters[i].typed != parameters[i].saved)
            return failed(why, "its %s is %.15g, not %.15g; sizes are fixed when a file is saved",
                          parameters[i].name, parameters[i].saved, parameters[i].typed);
    }
    if (sizes->has_seed && sizes->seed != seed)
        return failed(why, "it was saved with another --seed");
    return true;
}

part_list list_parts(unsigned parts, const char *separator) {
    part_list list = {{0}};
    for (unsigned part = 1; part <= LK_ALL_PARTS; part <<= 1) {
        size_t used = strlen(list.text);
        if (parts & part)
            snprintf(list.text + used, sizeof list.text - used, "%s%s", used ? separator : "",
                     lk_part_name((lk_part)part));
    }
    return list;
}

bool can_read_again(const job *work) {
    for (size_t i = 0; i < work->path_count; i++) {
        struct stat status;
        int missing = strcmp(work->paths[i], "-") == 0 ? fstat(STDIN_FILENO, &status)
                                                       : stat(work->paths[i], &status);
        if (!missing && !S_ISREG(status.st_mode)) return false;
    }
    return true;
}

const char *input_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}
