/*
 * paths.h - finds programs, and the files that come with bop.
 *
 * The paths returned last until the command ends.
 */
#ifndef BOP_PATHS_H
#define BOP_PATHS_H

/* libbop.so, relative to this executable. Ends the command if it is missing. */
const char *path_of_library(void);

/*
 * A harness, named by its place below benchmarks/ in the build tree, as in "gzip/gzip".
 * Returns NULL if it was not built.
 */
const char *path_of_harness(const char *name);

/* The executable file that the shell would run for `name`, or NULL. */
const char *path_of_program(const char *name);

#endif
