/*
 * launch.h - starts a program with the library preloaded.
 */
#ifndef BOP_LAUNCH_H
#define BOP_LAUNCH_H

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Adds the library to LD_PRELOAD, after what is already there. */
void launch_preload(void);

/* Says so on stderr if the dynamic linker will not preload the library into `program`. */
void launch_check(const char *program);

/* Ends the command, as a shell would, because exec failed with `error`. */
_Noreturn void launch_fail(const char *program, int error);

#endif
