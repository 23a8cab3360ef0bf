/* A gate that measures the old program too. */
#include "gate.h"

#define SPACES " \t\n"

/* Takes quotes and backslashes as a shell does, and expands nothing. Returns what follows. */
static const char *take_word(const char *text, char *word)
{
    char quote = '\0';

    for (; *text && (quote || !strchr(SPACES, *text)); text++) {
        if (*text == quote)
            quote = '\0';
        else if (!quote && strchr("'\"", *text))
            quote = *text;
        else if (*text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\", text[1]))))
            *word++ = *++text;
        else
            *word++ = *text;
    }
    if (quote)
        die("--old-args has a %c that is not closed; close it, or put a backslash before it",
            quote);
    return text;
}

static char **split_words(const char *text)
{
    char **words = NEW(char *, strlen(text));

    for (char **word = words; *(text += strspn(text, SPACES)); word++) {
        *word = NEW(char, strlen(text));
        text = take_word(text, *word);
    }
    return words;
}

bool take_old_side_option(struct gate *gate, int option)
{
    if (option == OPTION_OLD_ARGS) {
        gate->old_arguments = split_words(optarg);
    } else if (option == OPTION_OLD_ENV) {
        if (optarg[0] == '=' || !strchr(optarg, '='))
            die("--old-env takes NAME=VALUE, not \"%s\"", optarg);
        texts_add(&gate->old_variables, optarg);
    }
    return option == OPTION_OLD_ARGS || option == OPTION_OLD_ENV;
}

char **old_command(const struct gate *gate, const char *program, char **command)
{
    char **arguments = gate->old_arguments ? gate->old_arguments : command + 1;
    char **copy = NEW(char *, 1 + word_count(arguments));

    copy[0] = checked(strdup(program));
    memcpy(copy + 1, arguments, word_count(arguments) * sizeof *copy);
    return copy;
}

static struct side measure_side(struct gate *gate, char **command, const struct results *old)
{
    struct results *results = measure_steadily(gate, command, old);

    return (struct side){command[0], results, build_of(command[0], results)};
}

struct side measure_old_side(struct gate *gate, struct setting setting)
{
    struct setting former;
    struct side side;

    for (size_t i = 0; i < gate->old_variables.count; i++) {
        char *value = checked(strdup(gate->old_variables.list[i]));
        const char *name = strsep(&value, "=");

        environment_set(&setting.environment, name, value);
    }
    expect_new_side(gate);
    former = setting_enter(setting);
    if (check_command(setting.command[0]) != 0)
        give_up("the command cannot be run", &gate->judging);
    side = measure_side(gate, setting.command, NULL);
    setting_enter(former);
    return side;
}

struct verdict judge_against(struct gate *gate, struct side old, char **command)
{
    struct side new = measure_side(gate, command, old.results);
    struct sharing sharing = find_shared_libraries(old.build, new.build);
    struct verdict verdict = judge(old.results, new.results, &gate->judging.rules);

    if (sharing.is_one_program && strcmp(old.program, new.program) != 0)
        texts_add(&verdict.cautions, text_of("%s and %s are one file", old.program, new.program));
    if (sharing.obstacle)
        verdict_add_obstacle(&verdict, sharing.obstacle);
    for (size_t i = 0; i < sharing.others.count; i++)
        texts_add(&verdict.notes, text_of("both programs use %s, so a change in it is not measured",
                                          sharing.others.list[i]));
    return verdict;
}

int gate_against_program(struct gate *gate, char **command)
{
    struct setting old = {old_command(gate, gate->subject, command), environment_new(), NULL};
    struct verdict verdict;

    gate_prepare(gate, NULL, command);
    verdict = judge_against(gate, measure_old_side(gate, old), command);
    return deliver(&verdict, &gate->judging);
}
