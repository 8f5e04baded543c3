/*
 * supervise.h - runs a program as a child, for commands that have work to do after it.
 */
#ifndef BOP_SUPERVISE_H
#define BOP_SUPERVISE_H

struct ending {
    int status; /* as from wait(2) */
    double seconds;
    double cpu_seconds; /* with the processes that it has waited for */
};

/*
 * Runs it on this command's streams with the library preloaded, and passes signals on to it.
 * Ends the command if it cannot be started.
 */
struct ending supervise(char **program);

/* Exits with the program's status, or dies of its signal. */
_Noreturn void supervise_end_alike(int status);

#endif
