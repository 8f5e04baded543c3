/*
 * A loop that takes the runtime through most of what it can do: tour INSTANCES MICROSECONDS
 *
 * It reads a large table, a file, a mapped file and a pipe, allocates, keeps a
 * running total, has a true dependence now and then, and prints a line for each
 * instance. Its memory is bounded however long it runs.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { TABLE_WORDS = 1 << 18, FILE_SIZE = 8192, KEPT = 256, PIPED = 24 };

static uint64_t *table, total, carried;
static struct {
    char *bytes;
    size_t size;
} kept[KEPT];
static int file, ends[2];

static void prepare(void)
{
    REQUIRE((table = malloc(TABLE_WORDS * sizeof *table)));
    for (size_t k = 0; k < TABLE_WORDS; k++)
        table[k] = k * k;
    REQUIRE((file = open("input", O_RDWR | O_CREAT, 0600)) >= 0);
    REQUIRE(write(file, table, FILE_SIZE) == FILE_SIZE && lseek(file, 0, SEEK_SET) == 0);
    REQUIRE(pipe(ends) == 0 && write(ends[1], table, PIPED) == PIPED && close(ends[1]) == 0);
}

static uint64_t read_inputs(long i)
{
    char bytes[24] = {0};
    REQUIRE(read(file, bytes, 16) >= 0 && (i >= PIPED || read(ends[0], bytes + 16, 1) == 1));
    uint64_t h = checksum(bytes, sizeof bytes);
    if (i % 4 == 3) {
        int fd = open("input", O_RDONLY);
        void *mapped = mmap(NULL, FILE_SIZE, PROT_READ, MAP_PRIVATE, fd, 0);
        REQUIRE(mapped != MAP_FAILED);
        h += checksum(mapped, FILE_SIZE);
        REQUIRE(munmap(mapped, FILE_SIZE) == 0 && close(fd) == 0);
    }
    return h;
}

static uint64_t replace_block(long k, uint64_t h)
{
    uint64_t old = checksum(kept[k].bytes, kept[k].size);
    free(kept[k].bytes);
    kept[k].size = 1 + h % 3000;
    REQUIRE((kept[k].bytes = malloc(kept[k].size)));
    memset(kept[k].bytes, (int)(h % 256), kept[k].size);
    return old;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    long count = strtol(argv[1], NULL, 10);
    unsigned micros = (unsigned)strtoul(argv[2], NULL, 10);
    prepare();
    for (long i = 0; i < count; i++) {
        BeginPPR();
        uint64_t h = read_inputs(i) + table[(size_t)i * 7919 % TABLE_WORDS];
        h = work(h + (i % 97 == 30 ? carried : 0), micros);
        if (i % 97 == 29)
            carried = table[(size_t)(i + 1) * 7919 % TABLE_WORDS] = h;
        total += h + replace_block(i % KEPT, h);
        printf("%ld %016" PRIx64 "\n", i, h);
        EndPPR();
    }
    printf("%016" PRIx64 ", lowest free descriptor %d\n", total, dup(0));
    return 0;
}
