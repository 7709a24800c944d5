/* Loads what a job wants of a sketch file, and fits it to the job. */
#ifndef LAKAR_ENGINE_FILES_LOAD_H
#define LAKAR_ENGINE_FILES_LOAD_H

#include "engine/inputs.h"

/* Notes in the set and in `cut` what the set's span does to the file. Release `*out`, which starts
 * as NULL, also after a failure. */
bool load_file(const job *work, input_set *set, sketch_input *file, range_cut *cut, lk_book **out,
               failure *why);

/* Sets how many top keys it keeps, in a table that is fit for merging into. */
bool reshape_for_merging(const job *work, const lk_book *book, lk_measure *measure, size_t keep,
                         failure *why);

#endif
