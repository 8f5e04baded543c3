/*
 * launch.h - starts a program with the library preloaded.
 */
#ifndef BOP_LAUNCH_H
#define BOP_LAUNCH_H

#include <sys/types.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Adds the library to LD_PRELOAD, before what is already there. */
void launch_preload(void);

/* Why the dynamic linker will not preload the library into `program`, or NULL. */
const char *launch_obstacle(const char *program);
/* Says so on stderr if there is such an obstacle. */
void launch_check(const char *program);

/* A pipe that closes on exec. Ends the command on failure. */
void launch_pipe(int ends[2]);

/*
 * Starts a child that calls `set_up` and then becomes the program. It is killed if the command
 * dies. Ends the command if the program cannot be started.
 */
pid_t launch_child(const char *const *argv, void (*set_up)(const void *), const void *argument);

/* Ends the command, as a shell would, because exec failed with `error`. */
_Noreturn void launch_fail(const char *program, int error);

#endif
