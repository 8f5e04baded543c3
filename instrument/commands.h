/*
 * commands.h - the subcommands of bop.
 *
 * Each gets the words from its own name on, and returns the exit status.
 */
#ifndef BOP_COMMANDS_H
#define BOP_COMMANDS_H

int command_bench(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_run(int argc, char **argv);

#endif
