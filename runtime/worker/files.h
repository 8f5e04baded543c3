/*
 * files.h - a worker's model of the program's descriptors.
 *
 * It guesses the results of calls on files. It opens nothing but regular files
 * and directories, only to read, and never shares an offset with home.
 */
#ifndef BOP_WORKER_FILES_H
#define BOP_WORKER_FILES_H

#include "worker.h"

enum file_kind { FILE_CLOSED, FILE_SEEKABLE, FILE_STREAM, FILE_OUTPUT };

struct file_states {
    unsigned count; /* all from here on are closed */
    uint64_t pipe_reads;
    struct file_state {
        int64_t offset : 60;
        uint64_t kind : 4;
    } of[MAX_FILES];
};

/* Notes the inherited descriptors' offsets, and closes them. */
bool files_start(void);
/* Closes what the worker has opened, so that an idle one keeps no deleted file in being. */
void files_let_go(void);
void files_save(struct file_states *to);
void files_restore(const struct file_states *from);
void files_correct(const int64_t offsets[MAX_FILES]);
enum guess files_guess(long number, const uintptr_t *arguments, long *result);

/* Writes what a call is guessed to put in the program's memory. */
bool files_deliver(uintptr_t to, const void *from, size_t size);

/* paths.c: these find files as home would. Descriptors are the worker's own. */

/* Writes the name under which the worker can reach a path that the program gives. */
bool paths_translate(int directory, uintptr_t path, char *name, size_t size);
/* Returns a descriptor, a negative errno value, or 0 if it is no regular file or directory. */
long paths_open(const char *name, int flags);

/* pipe.c */

/* Guesses a read at `offset` in a stream. `reads` counts those made so far. */
enum guess pipe_read(int fd, uint64_t offset, uint64_t *reads, uintptr_t buffer, size_t size,
                     long *result);

#endif
