/* Instances write before and after their work, and each write happens once and in order.
 *
 * adoption: 30% */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 100 };

int main(void)
{
    int log = open("log", O_WRONLY | O_CREAT, 0644);
    REQUIRE(log >= 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        struct iovec parts[] = {{"start", 5}, {&i, sizeof i}};
        REQUIRE(writev(STDOUT_FILENO, parts, 2) == 5 + sizeof i);
        uint64_t h = work(i, 1000);
        REQUIRE(write(log, &h, sizeof h) == sizeof h);
        off_t offset = lseek(log, 0, SEEK_CUR);
        REQUIRE(pwrite(log, &offset, 2, 0) == 2);
        EndPPR();
    }
    return 0;
}
