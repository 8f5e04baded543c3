/* A child that writes more than the program reads must still die of SIGPIPE, and do nothing after.
 */
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60 };
static uint64_t out[N];

int main(void)
{
    char line[1000];
    FILE *input = popen("seq 1 80000 && touch finished", "r");
    REQUIRE(input);
    for (int i = 0; i < N; i++) {
        REQUIRE(fread(line, 1, sizeof line, input) == sizeof line);
        uint64_t seed = checksum(line, sizeof line);
        BeginPPR();
        out[i] = work(seed, 2000);
        EndPPR();
    }
    printf("pclose %d\n", pclose(input));
    printf("finished exists: %d\n", access("finished", F_OK) == 0);
    show("out", out, N);
    return 0;
}
