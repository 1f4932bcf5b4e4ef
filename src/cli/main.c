/* The sumac program: picks the command, reads its options, runs it and prints its report. */
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "command.h"
#include "progress.h"
#include "ranks.h"

static const command *const commands[] = {
    &info_command,  &convert_command, &apply_command,     &solve_command,
    &bench_command, &devices_command, &bandwidth_command, NULL,
};

static void print_overview(FILE *stream)
{
    fputs("usage: sumac COMMAND [options]\n"
          "       sumac --version\n\n"
          "Applies finite-element operators without forming their matrices.\n\n"
          "Commands:\n",
          stream);
    for (const command *const *each = commands; *each; each++)
        fprintf(stream, "  %-9s %s\n", (*each)->name, (*each)->summary);
    fputs("\n'sumac COMMAND --help' lists a command's options. To start:\n"
          "  sumac apply box:8,8,8 --degree 4 --field 'sin(x)*y'\n",
          stream);
}

static outcome run_command(const command *chosen, int argc, char **argv)
{
    outcome result = options_parse(chosen->options, chosen->summary, argc, argv);
    if (result || wants_help) return result;
    report found;
    result = report_open(&found, wants_json);
    if (!result && (chosen->on_all_ranks || ranks_own() == 0)) result = chosen->run(&found);
    progress_end();
    result = ranks_conclude(result);
    if (!result) result = report_print(&found);
    report_close(&found);
    return result;
}

static outcome dispatch(int argc, char **argv)
{
    if (argc < 2) {
        if (ranks_own() == 0) print_overview(stderr);
        return OUTCOME_USAGE;
    }
    const char *word = argv[1];
    for (const command *const *each = commands; *each; each++)
        if (strcmp(word, (*each)->name) == 0) return run_command(*each, argc - 1, argv + 1);

    if (strcmp(word, "--version") == 0)
        printf("sumac %s\n", sumac_version());
    else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        print_overview(stdout);
    else
        return MISUSE("unknown command '%s'; see 'sumac --help'", word);
    return OUTCOME_OK;
}

static void clean_up_and_end(int number)
{
    sumac_remove_partial_files();
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal that the caller ignores, as nohup does, stays ignored. */
static void handle_signals(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM};
    struct sigaction ours = {.sa_handler = clean_up_and_end}, found;
    sigfillset(&ours.sa_mask);
    for (size_t k = 0; k < sizeof endings / sizeof *endings; k++)
        if (!sigaction(endings[k], NULL, &found) && found.sa_handler == SIG_DFL)
            sigaction(endings[k], &ours, NULL);
    /* Past a limit on the size of files, fail with a message. */
    signal(SIGXFSZ, SIG_IGN);
}

int main(int argc, char **argv)
{
    handle_signals();
    outcome result = ranks_start();
    if (!result) result = dispatch(argc, argv);
    if (!result && (fflush(stdout) != 0 || ferror(stdout)))
        result = REFUSE("cannot write to standard output: %s", strerror(errno));
    return (int)ranks_end(result);
}
