/*
 * String functions may use masked accesses, and a stub then claims its whole operand. The bytes
 * after each string here belong to other instances, and must be neither lost nor taken as checked.
 */
#include <string.h>

#include <bop.h>

#include "work.h"

enum { N = 120, LENGTH = 5, ROUNDS = 200 };

static char texts[N][LENGTH];
static volatile size_t length = LENGTH;

int main(void)
{
    for (int i = N - 1; i >= 0; i--) {
        BeginPPR();
        uint64_t h = work(i, 1000);
        for (int k = 0; k < ROUNDS; k++) {
            memset(texts[i], 'a' + (int)(h % 26), length);
            h = h * 3 + (memcmp(texts[i], "mmmmm", length) < 0);
        }
        EndPPR();
    }
    printf("%.*s\n", (int)sizeof texts, (const char *)texts);
    return 0;
}
