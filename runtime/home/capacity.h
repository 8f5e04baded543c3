/*
 * capacity.h - enlarges a pipe that workers read ahead in, without the program noticing.
 *
 * A pipe holds 16 pages unless it is enlarged, which is less than many instances read.
 */
#ifndef BOP_HOME_CAPACITY_H
#define BOP_HOME_CAPACITY_H

#include "os.h"

/* Does nothing if the pipe has another size, or the program or a child of its may be the writer. */
void capacity_enlarge(int fd);
/* Before a call of fcntl: whether `capacity_as_usual` should answer in its place. */
bool capacity_is_hidden(const uintptr_t *arguments);
long capacity_as_usual(void);

#endif
