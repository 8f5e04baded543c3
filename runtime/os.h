/*
 * os.h - system calls that bypass the C library.
 *
 * They leave errno alone, which is the program's memory, and are the only ones
 * that a worker's filter lets through. Failure is a negative errno value.
 */
#ifndef BOP_OS_H
#define BOP_OS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

/* Where time() has no system call, it goes by a number that no program can ask for. */
#ifndef SYS_time
#define SYS_time (1L << 32)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

struct range {
    uintptr_t start, end;
};

/* The kernel's form, which is not the C library's. */
struct os_signal_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

enum { OS_HAS_RESTORER = 0x04000000 };
/* The runtime follows only descriptors below this. */
enum { MAX_FILES = 256 };

long os_call(long number, long a, long b, long c, long d, long e, long f);

#define OS_CALL_(number, a, b, c, d, e, f, ...)                                                    \
    os_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define OS(name, ...) OS_CALL_(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)

/* Private zeroed memory, for sparse use, at exactly `address`, which must be unused. */
bool os_map_at(uintptr_t address, size_t size, int protection);
uint64_t os_clock(int clock);
/* Sleeps while `*word` is `value`; the word may be shared between processes. */
void os_wait(const _Atomic uint32_t *word, uint32_t value, uint64_t timeout_ns);
void os_wake(const _Atomic uint32_t *word);
/* Reads until the buffer is full or the file ends, and returns the length. */
long os_read_file(const char *path, char *buffer, size_t size);
/* Sets a bit for each descriptor that is open, and clears the rest. */
void os_find_open_files(uint64_t open[MAX_FILES / 64]);
/* Writes `text` and then `number` in decimal at `to`, and returns the terminator's address. */
char *os_append(char *to, const char *text, uint64_t number);

static inline uint64_t min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* The excess of `a` over `b`, if any. */
static inline uint64_t excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

/* `unit` is a power of two. */
static inline uintptr_t round_down(uintptr_t value, uintptr_t unit)
{
    return value & ~(unit - 1);
}

static inline uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return round_down(value + unit - 1, unit);
}

static inline bool range_holds(struct range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

static inline bool ranges_overlap(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end;
}

#endif
