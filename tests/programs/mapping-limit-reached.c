/* A program that uses up vm.max_map_count midway, and gives it back later, must get its results.
 * How many mappings it gets is resource usage, and may differ. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60, MOST_MAPPINGS = 1 << 20 };

static uint64_t out[N];
static char *blocks[N];

static size_t mapping_limit(void)
{
    char text[32] = "";
    FILE *file = fopen("/proc/sys/vm/max_map_count", "r");
    REQUIRE(file && fgets(text, sizeof text, file) && fclose(file) == 0);
    return strtoul(text, NULL, 10);
}

int main(void)
{
    size_t pages = mapping_limit() + 2, page = (size_t)sysconf(_SC_PAGESIZE);
    SKIP_UNLESS(pages < MOST_MAPPINGS, "vm.max_map_count is too high to reach");
    char *area = mmap(NULL, pages * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(area != MAP_FAILED);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 2000);
        REQUIRE((blocks[i] = calloc(500, 1)));
        EndPPR();
        for (size_t k = 0; i == 15 && k < pages; k += 2)
            if (mprotect(area + k * page, page, PROT_READ) < 0)
                break;
        if (i == 40)
            REQUIRE(munmap(area, pages * page) == 0);
    }
    show("out", out, N);
    return 0;
}
