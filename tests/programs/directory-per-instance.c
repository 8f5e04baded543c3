/* Each instance lists a directory, which gains an entry midway.
 *
 * adoption: 30% */
#define _GNU_SOURCE
#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include <bop.h>

#include "work.h"

enum { N = 100 };

static uint64_t out[N];

static void add_entry(int number)
{
    char name[32];
    snprintf(name, sizeof name, "folder/%d", number);
    REQUIRE(mkdir(name, 0755) == 0);
}

static uint64_t list(void)
{
    uint64_t sum = 0;
    DIR *folder = opendir("folder");
    REQUIRE(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        sum += checksum(entry->d_name, strlen(entry->d_name));
    REQUIRE(closedir(folder) == 0);
    return sum;
}

int main(void)
{
    REQUIRE(mkdir("folder", 0755) == 0);
    for (int k = 0; k < 20; k++)
        add_entry(k);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(list(), 1000);
        if (i == N / 2)
            add_entry(i);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
