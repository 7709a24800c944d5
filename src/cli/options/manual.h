/* Help, the man page and completions, all written from the tables of verbs and options. */
#ifndef LAKAR_CLI_OPTIONS_MANUAL_H
#define LAKAR_CLI_OPTIONS_MANUAL_H

#include "cli/verbs/verbs.h"

#include <stdio.h>

void print_overview(FILE *out);
void print_verb_help(const verb *entry);

/* Prints "man", "bash", "zsh" or "fish". */
bool generate_support_file(const char *kind, failure *why);

void print_bash_completion(void);
void print_zsh_completion(void);
void print_fish_completion(void);

#endif
