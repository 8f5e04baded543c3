/* A failed exec must return, and a successful one must replace the program once, with earlier
 * output intact and none from later instances.
 *
 * adoption: none (exec writes no statistics)
 */
#define _GNU_SOURCE
#include <errno.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 44 };

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = work(i, 1000);
        if (i == 12) {
            execl("./missing", "missing", (char *)NULL);
            h += errno == ENOENT;
        }
        if (i == 33) {
            char text[20];
            snprintf(text, sizeof text, "%016" PRIx64, h);
            fflush(stdout);
            execl("/bin/sh", "sh", "-c", "echo replaced $0; echo $0 >> exec.txt; exit 7", text,
                  (char *)NULL);
        }
        printf("%d %016" PRIx64 "\n", i, work(h, 1000));
        EndPPR();
    }
    puts("not reached");
    return 0;
}
