/*
 * scratch.h - temporary files, removed when the command ends or is interrupted.
 */
#ifndef BOP_SCRATCH_H
#define BOP_SCRATCH_H

#include <stdio.h>

/* The path of a file in this command's private folder. Lasts until the command ends. */
const char *scratch_path(const char *name);

/* Opens such a path, or any other, for writing, and closes it. Both end the command on failure. */
FILE *scratch_create(const char *path);
void scratch_close(FILE *file, const char *path);

#endif
