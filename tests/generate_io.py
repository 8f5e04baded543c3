"""The statements of a generated program that reach beyond plain memory.

Each may use `i` and `h`, and folds what it learns into `h`.
"""

from __future__ import annotations

import random

HEADERS = """\
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
"""

CXX_HEADERS = """\
#include <iostream>
#include <map>
#include <string>
#include <vector>
"""

SUPPORT = """\
enum { INPUT_SIZE = 40000 };
static int in_fd, out_fd;
static FILE *in_stream, *out_stream;

static void open_files(void)
{
    FILE *text = fopen("input", "w");
    REQUIRE(text);
    for (uint64_t k = 1; ftell(text) < INPUT_SIZE; k++)
        fprintf(text, "%" PRIu64 "%c", checksum(&k, sizeof k) >> k % 60, k % 5 ? ' ' : '\\n');
    REQUIRE(fclose(text) == 0);
    REQUIRE((in_fd = open("input", O_RDWR)) >= 0 && (in_stream = fopen("input", "r")));
    REQUIRE((out_fd = open("raw", O_RDWR | O_CREAT, 0600)) >= 0);
    REQUIRE((out_stream = fopen("buffered", "w")));
}

/* Zeroed memory, backed by a new file if there is a `name`. */
static unsigned char *map_bytes(const char *name, size_t size, int flags)
{
    int fd = name ? open(name, O_RDWR | O_CREAT, 0600) : -1;
    REQUIRE(!name || (fd >= 0 && ftruncate(fd, (off_t)size) == 0));
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);
    REQUIRE(bytes != MAP_FAILED && (!name || close(fd) == 0));
    return (unsigned char *)bytes;
}
"""

CXX_SUPPORT = """\
static std::vector<uint64_t> lists[N];
static std::map<uint64_t, std::string> names;

static uint64_t sum_containers()
{
    uint64_t sum = 0;
    for (const auto &list : lists)
        sum = sum * 31 + checksum(list.data(), list.size() * sizeof(uint64_t));
    for (const auto &name : names)
        sum = sum * 31 + name.first + checksum(name.second.data(), name.second.size());
    return sum;
}
"""


def file_input(rng: random.Random, to: str, size: int) -> str:
    """`to` has room for `size` bytes."""
    return rng.choice([
        f"h += read(in_fd, {to}, {size});",
        f"h += pread(in_fd, {to}, {size}, h % INPUT_SIZE);",
        f"h += pread(out_fd, {to}, {size}, h % 500);",
        f"h += fread({to}, 1, {size}, in_stream);",
        f"h += fgets((char *)({to}), {size}, in_stream) != NULL;",
        "h += getc(in_stream);",
        '{ uint64_t n = 0; h += fscanf(in_stream, "%" SCNu64, &n); h += n; }',
        "{ char *s = NULL; size_t n = 0; ssize_t got = getline(&s, &n, in_stream); "
        "if (got > 0) h += checksum(s, got); free(s); }",
        f'{{ int fd = open("input", O_RDONLY); h += fd + read(fd, {to}, {size}); close(fd); }}',
        '{ struct stat s; REQUIRE(stat("raw", &s) == 0); h += s.st_size; }',
    ])


def file_output(rng: random.Random, source: str, size: int) -> str:
    return rng.choice([
        f"h += write(out_fd, {source}, {size});",
        f"h += pwrite(out_fd, {source}, {size}, i * 11);",
        f"h += fwrite({source}, 1, {size}, out_stream);",
        "h += putc((int)(h % 256), out_stream);",
        "putc_unlocked((int)(h % 256), out_stream);",
        'h += fprintf(out_stream, "%" PRIu64 " %g\\n", h >> h % 64, (double)h);',
        '{ char name[16]; sprintf(name, "file-%d", i % 29); FILE *f = fopen(name, "a"); '
        f"REQUIRE(f); fwrite({source}, 1, {size}, f); fclose(f); }}",
    ])


def file_upset(rng: random.Random, source: str, size: int) -> str:
    """Spoils what later instances may have guessed."""
    return rng.choice([
        f"h += pwrite(in_fd, {source}, {size}, lseek(in_fd, 0, SEEK_CUR));",
        "h += lseek(in_fd, h % INPUT_SIZE, SEEK_SET);",
        "h += fseek(in_stream, h % INPUT_SIZE, SEEK_SET);",
        "h += ftell(in_stream) + ftell(out_stream);",
        "h += ftruncate(out_fd, h % 300);",
        "h += fflush(out_stream);",
        "h += dup(in_fd);",
    ])


def mapping(rng: random.Random) -> str:
    size = rng.choice([1, 4096, 9000, 39000])
    anonymous = f"unsigned char *m = map_bytes(NULL, {size}, MAP_PRIVATE | MAP_ANONYMOUS);"
    touch = f"m[h % {size}] = (uint8_t)h;"
    use = rng.choice([
        f"{anonymous} {touch}",
        f"{anonymous} {touch} REQUIRE(mprotect(m, {size}, PROT_READ) == 0);",
        f"{anonymous} {touch} REQUIRE(madvise(m, {size}, MADV_DONTNEED) == 0);",
        f"void *m = mmap(NULL, {size}, PROT_READ, MAP_PRIVATE, in_fd, 0);",
        f"void *m = mmap(NULL, {size}, PROT_READ, MAP_SHARED, in_fd, 0);",
    ])
    return f"{{ {use} h += checksum(m, {size}); REQUIRE(munmap(m, {size}) == 0); }}"


def cxx(rng: random.Random, shared: bool) -> str:
    own = [
        "lists[i].assign(h % 700, h);",
        "for (uint64_t k = h % 50; k; k--) lists[i].push_back(h * k);",
        "{ std::string s(h % 90, 'a'); s += std::to_string(h); h += checksum(&s[0], s.size()); }",
        "try { if (h % 3 == 0) throw std::to_string(h); } catch (std::string &s) { h += s[0]; }",
        "std::cout << i << ' ' << h << '\\n';",
    ]
    others = [
        "names[h % 5] += std::to_string(h);",
        "h += names.erase(h % 5);",
        "lists[(i + 1) % N].swap(lists[(i + N - 1) % N]);",
        "h += sum_containers();",
    ]
    return rng.choice(others if shared else own)
