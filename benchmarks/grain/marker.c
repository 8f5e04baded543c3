/*
 * marker.c - an empty loop with and without markers; the difference is what they cost.
 */
#include "../number.h"

#include <bop.h>

#include <limits.h>
#include <unistd.h>

/* The compiler must keep this, although it does nothing. */
#define NOTHING __asm__ volatile("")

static void run_plain(int count)
{
    for (int i = 0; i < count; i++)
        NOTHING;
}

static void run_marked(int count)
{
    for (int i = 0; i < count; i++) {
        BeginPPR();
        NOTHING;
        EndPPR();
    }
}

int main(int argc, char **argv)
{
    int count = 100000000;
    bool plain = false;
    int letter;
    while ((letter = getopt(argc, argv, "n:p")) == 'n' || letter == 'p') {
        if (letter == 'p')
            plain = true;
        else
            count = number_option(letter, optarg, 1, INT_MAX);
    }
    if (letter != -1 || optind < argc)
        errx(EXIT_BAD_USAGE, "usage: marker [-n INSTANCES] [-p], where -p leaves the markers out");

    (plain ? run_plain : run_marked)(count);
    return EXIT_SUCCESS;
}
