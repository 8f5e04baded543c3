/*
 * sentences.c - makes input for the parser harnesses, the same on every machine.
 */
#include "sentences.h"
#include "support/scratch.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>

/* In a shape, each letter stands for a word of the class with that letter. */
static const char *const shapes[] = {
    "DANVDNPDN",       "DNPDNVDANPDN",     "DNRVDNVDANPDN",      "DANLVDNPDANPDN",
    "DNVDNCDANPDNPDN", "DNPDANVDNRVDNPDN", "DANPDNLVDANPDNPDAN",
};

static const char *const *const classes[] = {
    ['A'] = (const char *const[]){"big", "busy", "clever", "dark", "green", "happy", "heavy",
                                  "quiet", "small", "strange", "tall", "young", NULL},
    ['C'] = (const char *const[]){"and", "or", NULL},
    ['D'] = (const char *const[]){"the", "the", "the", "a", "every", "her", "this", NULL},
    ['J'] = (const char *const[]){"and", "because", "but", "when", "while", NULL},
    ['L'] = (const char *const[]){"never", "often", "quietly", "slowly", NULL},
    ['N'] =
        (const char *const[]){"bird",   "book",  "bridge",  "cook",      "dog",   "duck",  "farmer",
                              "garden", "guard", "hill",    "letter",    "man",   "park",  "river",
                              "sailor", "ship",  "teacher", "telescope", "train", "woman", NULL},
    ['P'] = (const char *const[]){"behind", "by", "from", "in", "near", "on", "with", NULL},
    ['R'] = (const char *const[]){"that", "which", NULL},
    ['V'] = (const char *const[]){"admires", "carried", "chased", "follows", "found", "likes",
                                  "painted", "saw", "visits", "watched", NULL},
};

static size_t pick(unsigned short seed[3], size_t count)
{
    return (size_t)nrand48(seed) % count;
}

static const char *pick_word(unsigned short seed[3], char class)
{
    const char *const *words = classes[(unsigned char)class];
    size_t count = 1;
    while (words[count])
        count++;
    return words[pick(seed, count)];
}

static void write_clause(FILE *file, unsigned short seed[3])
{
    for (const char *class = shapes[pick(seed, COUNT_OF(shapes))]; *class; class ++)
        fprintf(file, "%s%s", pick_word(seed, *class), class[1] ? " " : "");
}

const char *sentences_generate(int count, int clauses)
{
    const char *path = scratch_path(text_format("sentences-%d-%d.txt", count, clauses));
    FILE *file = scratch_create(path);
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < count; i++) {
        write_clause(file, seed);
        for (int clause = 1; clause < clauses; clause++) {
            fprintf(file, " %s ", pick_word(seed, 'J'));
            write_clause(file, seed);
        }
        fputs(".\n", file);
    }
    scratch_close(file, path);
    return path;
}

#define LINE_ENDS "\r\n"

/* The whole file, to free(). */
static char *read_source(const char *path)
{
    FILE *file = fopen(path, "re");
    size_t size = 1;
    char *text = allocated(calloc(size, 1));
    if (!file || (getdelim(&text, &size, '\0', file) < 0 && !feof(file)))
        die(EXIT_FAILURE, "cannot read %s: %s", path, strerror(errno));
    fclose(file);
    return text;
}

const char *sentences_with_commands(const char *source)
{
    const char *path = scratch_path("sentences-and-commands.txt");
    char *text = read_source(source);
    FILE *file = scratch_create(path);
    long lines = 0;
    for (char *line = strtok(text, LINE_ENDS); line; line = strtok(NULL, LINE_ENDS)) {
        fprintf(file, "%s\n", line);
        if (++lines % SENTENCES_PER_COMMAND == 0)
            fprintf(file, "!add word%ld noun\n", lines);
    }
    free(text);
    scratch_close(file, path);
    return path;
}

static bool is_sentence(const char *line)
{
    char first = line[strspn(line, " \t\xEF\xBB\xBF")];
    return first != '\0' && first != '!';
}

const char *sentences_excerpt(const char *source, int count)
{
    const char *path = scratch_path("sentences-excerpt.txt");
    char *text = read_source(source);
    FILE *file = scratch_create(path);
    int kept = 0;
    for (char *line = strtok(text, LINE_ENDS); line && kept < count;
         line = strtok(NULL, LINE_ENDS)) {
        if (is_sentence(line) && strlen(line) <= SHORT_SENTENCE_BYTES) {
            fprintf(file, "%s\n", line);
            kept++;
        }
    }
    free(text);
    scratch_close(file, path);
    return kept > 0 ? path : NULL;
}
