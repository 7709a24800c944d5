#include "cli/options/manual.h"

#include "base/figure.h"

#include <lakar/common.h>

#include <string.h>

static const char TAGLINE[] = "count the keys in logs of any size, in fixed memory";
static const char INPUTS[] =
    "Inputs are logs, plain or compressed, or .lk files; none, or -, is standard input.";

void print_overview(FILE *out) {
    fprintf(out, "lakar: %s\n\nUsage: lakar VERB [OPTION...] [INPUT...]\n\n", TAGLINE);
    for (const verb *entry = VERB_TABLE; entry->name; entry++)
        fprintf(out, "  %-9s %s\n", entry->name, entry->summary);
    fprintf(out, "\n%s\nFor a verb's options: lakar VERB --help\n\nExample: %s\n", INPUTS,
            VERB_TABLE[0].example);
}

static figure synopsis(const option_spec *spec) {
    figure letter = spec->letter ? figure_of("-%c, ", spec->letter) : figure_of("%s", "");
    return figure_of("%s--%s%s%s", letter.text, spec->name, spec->value_name ? " " : "",
                     spec->value_name ? spec->value_name : "");
}

void print_verb_help(const verb *entry) {
    printf("lakar %s: %s\n\nUsage: lakar %s [OPTION...] %s\n\n%s\n", entry->name, entry->summary,
           entry->name, entry->usage, entry->details);
    const char *heading = NULL;
    for (const option_spec *spec = OPTION_TABLE; spec->name; spec++) {
        if (spec->heading) heading = spec->heading;
        if (!(spec->group & entry->groups)) continue;
        if (heading) printf("\n%s:\n", heading);
        heading = NULL;
        printf("  %-22s %s\n", synopsis(spec).text, spec->help);
    }
    printf("\nExample: %s\n", entry->example);
}

static void print_roff_line(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\') putchar('\\');
        putchar(*text == '\n' ? ' ' : *text);
    }
    putchar('\n');
}

static void print_man_page(void) {
    printf(".TH LAKAR 1 \"\" \"lakar %s\"\n.SH NAME\nlakar \\- %s\n", lk_version(), TAGLINE);
    puts(".SH SYNOPSIS\n.B lakar\n.I VERB\n.RI [ OPTION ...]\n.RI [ INPUT ...]\n.SH DESCRIPTION");
    print_roff_line(INPUTS);
    puts("A terminal gets a table; a pipe gets tab-separated columns, with control bytes and\n"
         "backslashes in keys escaped. Whenever a figure is not exact, a line on standard error\n"
         "says so, and by how much.\n.SH VERBS");
    for (const verb *entry = VERB_TABLE; entry->name; entry++) {
        printf(".TP\n.B %s\n", entry->name);
        print_roff_line(figure_of("%s: %s.", entry->usage, entry->summary).text);
        print_roff_line(entry->details);
        puts(".IP\n.EX");
        print_roff_line(entry->example);
        puts(".EE");
    }
    puts(".SH OPTIONS");
    for (const option_spec *spec = OPTION_TABLE; spec->name; spec++) {
        if (spec->heading) printf(".SS %s\n", spec->heading);
        puts(".TP\n.B");
        print_roff_line(synopsis(spec).text);
        print_roff_line(spec->help);
    }
    puts(".SH EXIT STATUS\n0, or 1 for \"no\", or 2 for an error.\n.SH ENVIRONMENT\n"
         ".TP\n.B NO_COLOR\nIf set, tables have no colour.\n"
         ".TP\n.B LAKAR_KERNEL\nportable or avx2. Both give the same bytes.");
}

bool generate_support_file(const char *kind, failure *why) {
    static const struct {
        const char *kind;
        void (*print)(void);
    } generators[] = {{"man", print_man_page},
                      {"bash", print_bash_completion},
                      {"zsh", print_zsh_completion},
                      {"fish", print_fish_completion}};
    for (size_t i = 0; kind && i < sizeof generators / sizeof *generators; i++) {
        if (strcmp(kind, generators[i].kind) != 0) continue;
        generators[i].print();
        return true;
    }
    return failed(why, "--generate needs one of man, bash, zsh or fish");
}
