/*
 * sample-text.c - input for the compression benchmarks.
 *
 * Made-up words, drawn with the skew of a natural language, compress about as prose does.
 */
#include "sample-text.h"
#include "support/scratch.h"
#include "support/text.h"

#include <string.h>

enum { VOCABULARY_BITS = 13, VOCABULARY = 1 << VOCABULARY_BITS, LONGEST_WORD = 11, COLUMNS = 72 };

static void invent_word(char *word, unsigned short seed[3])
{
    static const char letters[] = "eeeeeetttttaaaaooooiiiinnnnssshhhrrrddllcumwfgypbvk";
    size_t length = 2 + nrand48(seed) % (LONGEST_WORD - 2);
    for (size_t i = 0; i < length; i++)
        word[i] = letters[nrand48(seed) % (sizeof letters - 1)];
    word[length] = '\0';
}

/* Every doubling of the rank is equally likely, which approximates Zipf's law. */
static size_t draw_rank(unsigned short seed[3])
{
    size_t first = (size_t)1 << (nrand48(seed) % VOCABULARY_BITS);
    return first + nrand48(seed) % first;
}

const char *sample_text(size_t size)
{
    unsigned short seed[3] = {1, 2, 3};
    static char words[VOCABULARY][LONGEST_WORD];
    for (size_t i = 0; i < VOCABULARY; i++)
        invent_word(words[i], seed);

    const char *path = scratch_path(text_format("text-%zu", size));
    FILE *file = scratch_create(path);
    for (size_t written = 0; written < size;) {
        char line[COLUMNS + LONGEST_WORD], *end = line;
        while (end < line + COLUMNS) {
            end = stpcpy(end, words[draw_rank(seed)]);
            *end++ = ' ';
        }
        end[-1] = '\n';
        fwrite(line, 1, end - line, file);
        written += end - line;
    }
    scratch_close(file, path);
    return path;
}
