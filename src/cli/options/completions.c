#include "cli/options/manual.h"

#include <string.h>

static bool takes_file(const option_spec *spec) {
    return spec->value_name && strcmp(spec->value_name, "FILE") == 0;
}

/* For use inside single quotes: `quote` stands for one, and bytes in `special` get a backslash. */
static void print_quoted(const char *text, const char *quote, const char *special) {
    for (; *text; text++) {
        if (strchr(special, *text)) putchar('\\');
        if (*text == '\'')
            fputs(quote, stdout);
        else
            putchar(*text);
    }
}

void print_bash_completion(void) {
    puts("_lakar() {\n  local current=${COMP_WORDS[COMP_CWORD]} words=\n  if ((COMP_CWORD == 1)); "
         "then");
    fputs("    words='", stdout);
    for (const verb *entry = VERB_TABLE; entry->name; entry++) printf("%s ", entry->name);
    puts("'\n  elif [[ $current == -* ]]; then\n    case ${COMP_WORDS[1]} in");
    for (const verb *entry = VERB_TABLE; entry->name; entry++) {
        printf("      %s) words='", entry->name);
        for (const option_spec *spec = OPTION_TABLE; spec->name; spec++)
            if (spec->group & entry->groups) printf("--%s ", spec->name);
        puts("' ;;");
    }
    puts("    esac\n  else\n    case ${COMP_WORDS[COMP_CWORD - 1]} in");
    for (const option_spec *spec = OPTION_TABLE; spec->name; spec++) {
        if (!spec->choices) continue;
        fputs("      ", stdout);
        if (spec->letter) printf("-%c | ", spec->letter);
        printf("--%s) words='%s' ;;\n", spec->name, spec->choices);
    }
    puts("    esac\n  fi\n  COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n}\n"
         "complete -o default -F _lakar lakar");
}

static void print_zsh_option(const option_spec *spec) {
    fputs(spec->type == VALUE_TEXTS ? "    '*'" : "    ", stdout);
    if (spec->letter)
        printf("{-%c,--%s}'[", spec->letter, spec->name);
    else
        printf("'--%s[", spec->name);
    print_quoted(spec->help, "'\\''", "[]:");
    putchar(']');
    if (spec->choices)
        printf(":%s:(%s)", spec->name, spec->choices);
    else if (spec->value_name)
        printf(":%s:%s", spec->name, takes_file(spec) ? "_files" : " ");
    puts("' \\");
}

void print_zsh_completion(void) {
    puts("#compdef lakar\nif ((CURRENT == 2)); then\n  local -a verbs=(");
    for (const verb *entry = VERB_TABLE; entry->name; entry++) {
        printf("    '%s:", entry->name);
        print_quoted(entry->summary, "'\\''", "");
        puts("'");
    }
    puts(
        "  )\n  _describe verb verbs\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in");
    for (const verb *entry = VERB_TABLE; entry->name; entry++) {
        printf("  %s) _arguments \\\n", entry->name);
        for (const option_spec *spec = OPTION_TABLE; spec->name; spec++)
            if (spec->group & entry->groups) print_zsh_option(spec);
        puts("    '*:input:_files' ;;");
    }
    puts("esac");
}

static void print_fish_description(const char *text) {
    fputs(" -d '", stdout);
    print_quoted(text, "\\'", "");
    puts("'");
}

void print_fish_completion(void) {
    for (const verb *entry = VERB_TABLE; entry->name; entry++) {
        printf("complete -c lakar -n __fish_use_subcommand -f -a %s", entry->name);
        print_fish_description(entry->summary);
    }
    for (const option_spec *spec = OPTION_TABLE; spec->name; spec++) {
        fputs("complete -c lakar -n '__fish_seen_subcommand_from", stdout);
        for (const verb *entry = VERB_TABLE; entry->name; entry++)
            if (spec->group & entry->groups) printf(" %s", entry->name);
        printf("' -l %s", spec->name);
        if (spec->letter) printf(" -s %c", spec->letter);
        if (spec->value_name) fputs(takes_file(spec) ? " -r" : " -x", stdout);
        if (spec->choices) printf(" -a '%s'", spec->choices);
        print_fish_description(spec->help);
    }
}
