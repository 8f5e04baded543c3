/*
 * gzip.c - a sequential compressor whose only concession to parallelism is two markers.
 *
 * It writes one gzip member (RFC 1952). Each block is deflated on its own, primed with the
 * input that came before it, and ends on a byte boundary, so the blocks join into one stream.
 */
#include "../number.h"

#include <bop.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    WINDOW = 1 << MAX_WBITS,
    DEFAULT_BLOCK = 128 * 1024,
    LARGEST_BLOCK = 1 << 30,
    MEMORY_LEVEL = 8,
    FLUSH_BYTES = 16, /* deflateBound does not count the empty block that a flush adds */
};

static const char usage[] = "Usage: gzip [-1..-9] [-b BYTES] [FILE]\n"
                            "Compresses FILE, or standard input, to standard output.\n\n"
                            "  -1..-9    fastest to smallest (default: 6)\n"
                            "  -b BYTES  the size of a block (default: 131072)\n";

struct options {
    int level;
    size_t block_size;
    const char *path;
};

/* What the gzip trailer records about the input. */
struct summary {
    uLong crc;
    uint64_t length;
};

/* Fills the buffer unless the input ends, so that blocks do not depend on a pipe's timing. */
static size_t read_block(int fd, const char *name, unsigned char *block, size_t size)
{
    size_t filled = 0;
    while (filled < size) {
        ssize_t got = read(fd, block + filled, size - filled);
        if (got == 0)
            break;
        if (got > 0)
            filled += got;
        else if (errno != EINTR)
            err(EXIT_FAILURE, "cannot read %s", name);
    }
    return filled;
}

static void write_all(const unsigned char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = write(STDOUT_FILENO, bytes + done, size - done);
        if (put >= 0)
            done += put;
        else if (errno != EINTR)
            err(EXIT_FAILURE, "cannot write the output");
    }
}

static void write_header(int level)
{
    enum { SMALLEST = 2, FASTEST = 4, UNIX = 3 };
    unsigned char effort = level == 9 ? SMALLEST : level == 1 ? FASTEST : 0;
    const unsigned char header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, effort, UNIX};
    write_all(header, sizeof header);
}

/* An empty final block ends the stream. The length is kept modulo 2^32. */
static void write_trailer(const struct summary *summary)
{
    unsigned char trailer[10] = {0x03, 0x00};
    for (int i = 0; i < 4; i++) {
        trailer[2 + i] = summary->crc >> 8 * i;
        trailer[6 + i] = summary->length >> 8 * i;
    }
    write_all(trailer, sizeof trailer);
}

/* The `history` bytes before `block` are the input that preceded it. */
static void compress_block(const unsigned char *block, size_t size, size_t history, int level,
                           struct summary *summary)
{
    z_stream stream = {.next_in = block, .avail_in = size};
    int status =
        deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (status == Z_OK)
        status = deflateSetDictionary(&stream, block - history, history);
    if (status != Z_OK)
        errx(EXIT_FAILURE, "cannot start to compress: %s", zError(status));

    size_t capacity = deflateBound(&stream, size) + FLUSH_BYTES;
    unsigned char *output = malloc(capacity);
    if (!output)
        err(EXIT_FAILURE, "cannot hold a compressed block");
    stream.next_out = output;
    stream.avail_out = capacity;
    if (deflate(&stream, Z_SYNC_FLUSH) != Z_OK || stream.avail_out == 0)
        errx(EXIT_FAILURE, "cannot compress a block");
    size_t output_size = capacity - stream.avail_out;
    deflateEnd(&stream);
    uLong crc = crc32(0, block, size);

    write_all(output, output_size);
    free(output);
    summary->crc = crc32_combine(summary->crc, crc, size);
    summary->length += size;
}

static void compress_file(int fd, const char *name, int level, size_t block_size)
{
    unsigned char *buffer = malloc(WINDOW + block_size);
    if (!buffer)
        err(EXIT_FAILURE, "cannot hold a block of %zu bytes", block_size);
    unsigned char *block = buffer + WINDOW;
    struct summary summary = {0};
    size_t history = 0;

    size_t size = read_block(fd, name, block, block_size);
    write_header(level);
    while (size > 0) {
        BeginPPR();
        compress_block(block, size, history, level, &summary);
        EndPPR();

        history = MIN(history + size, WINDOW);
        memmove(block - history, block + size - history, history);
        size = size == block_size ? read_block(fd, name, block, block_size) : 0;
    }
    write_trailer(&summary);
    free(buffer);
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option long_options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    struct options options = {.level = 6, .block_size = DEFAULT_BLOCK};
    for (int code; (code = getopt_long(argc, argv, "123456789b:h", long_options, NULL)) >= 0;) {
        if (code >= '1' && code <= '9') {
            options.level = code - '0';
        } else if (code == 'b') {
            options.block_size = number_option(code, optarg, 1, LARGEST_BLOCK);
        } else {
            fputs(usage, code == 'h' ? stdout : stderr);
            exit(code == 'h' ? EXIT_SUCCESS : EXIT_BAD_USAGE);
        }
    }
    if (argc - optind > 1)
        errx(EXIT_BAD_USAGE, "expected at most one file");
    if (optind < argc && strcmp(argv[optind], "-") != 0)
        options.path = argv[optind];
    return options;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    int fd = options.path ? open(options.path, O_RDONLY) : STDIN_FILENO;
    if (fd < 0)
        err(EXIT_FAILURE, "cannot open %s", options.path);
    if (isatty(STDOUT_FILENO))
        errx(EXIT_BAD_USAGE, "will not write compressed data to a terminal; redirect the output");

    compress_file(fd, options.path ? options.path : "standard input", options.level,
                  options.block_size);
    if (close(STDOUT_FILENO) != 0)
        err(EXIT_FAILURE, "cannot write the output");
    return EXIT_SUCCESS;
}
