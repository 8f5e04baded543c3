/* Every way to write the markers, in the common ground of C99 and C++11. Prints "15 3 6". */
#include <bop.h>

#include <stdio.h>

static int find(int wanted)
{
    for (int i = 0;; i++) {
        BeginPPR(1);
        if (i * i == wanted)
            return i;
        EndPPR(1);
    }
}

static int count_nested(void)
{
    int count = 0;
    for (int i = 0; i < 2; i++) {
        BeginPPR();
        for (int j = 0; j < 3; j++) {
            BeginPPR();
            count++;
            EndPPR();
        }
        EndPPR();
    }
    return count;
}

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 100; i++) {
        BeginPPR();
        int odd = i % 2;
        if (!odd && i != 6)
            continue;
        if (i > 6)
            break;
        sum += i;
        EndPPR();
    }
    printf("%d %d %d\n", sum, find(9), count_nested());
    return 0;
}
