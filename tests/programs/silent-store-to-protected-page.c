/* A write barrier sees every store to a page that it has protected, even one that changes
 * nothing. Its handler runs at the store, with the signal mask that the program has there. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/mman.h>

#include <bop.h>

#include "work.h"

enum { N = 80, PAGE = 4096, WORDS = PAGE / 8 };

static volatile uint64_t *page;
static volatile sig_atomic_t faults, masked_faults;
static uint64_t out[N];

static void on_fault(int number)
{
    (void)number;
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    masked_faults += sigismember(&mask, SIGUSR1);
    faults++;
    mprotect((void *)page, PAGE, PROT_READ | PROT_WRITE);
}

int main(void)
{
    page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction action = {.sa_handler = on_fault};
    REQUIRE(page != MAP_FAILED && sigaction(SIGSEGV, &action, NULL) == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        page[i % WORDS] = page[i % WORDS];
        out[i] = work(i, 1000);
        if (i % 7 == 6) {
            printf("%d faults by instance %d\n", faults, i);
            REQUIRE(mprotect((void *)page, PAGE, PROT_READ) == 0);
        }
        if (i % 7 == 0)
            out[i] += faults;
        EndPPR();
    }
    show("out", out, N);
    printf("%d faults with SIGUSR1 blocked\n", masked_faults);
    return 0;
}
