/* Workers keep stubs near the program's code, but the program can still have those addresses: for
 * its heap with sbrk, or for a mapping at a place of its choice.
 * libs: -no-pie -fno-pie
 */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60, STEP = 64 << 20, STEPS = 32, STRIDE = 1 << 18 };

/* Where the first stubs are on x86-64. */
#define WINDOW ((char *)0x60000000)

static uint64_t out[N];

/* Reads what it is given at every stride, which any window for stubs is larger than. */
static void loop(const char *data, size_t size)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = work(out[i] + i, 1000);
        for (size_t at = (size_t)i * STRIDE; at < size; at += (size_t)N * STRIDE)
            h += data[at];
        out[i] = h;
        EndPPR();
    }
    show("out", out, N);
}

int main(void)
{
    loop(NULL, 0);
    char *data = mmap(WINDOW, STEP, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    printf("placing: %d\n", data == WINDOW);
    for (size_t at = 0; at < STEP; at += STRIDE)
        data[at] = 1;
    loop(data, STEP);
    REQUIRE(munmap(data, STEP) == 0);
    for (int i = 0; i < STEPS; i++)
        printf("growing: %d\n", sbrk(STEP) != (void *)-1);
    loop(NULL, 0);
    return 0;
}
