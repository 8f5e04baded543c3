/*
 * words.c - splits a sentence into words as the dictionary spells them.
 */
#include "words.h"

#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

static wchar_t simplify(wchar_t character)
{
    static const wchar_t fancy[] = L"àáâãäåçèéêëìíîïñòóôõöùúûüýÿ’";
    static const wchar_t plain[] = L"aaaaaaceeeeiiiinooooouuuuyy'";
    character = (wchar_t)towlower((wint_t)character);
    const wchar_t *found = wcschr(fancy, character);
    return found ? plain[found - fancy] : character;
}

/* Leaves out what has no width, such as an accent that follows its letter. */
static void decode(const char *text, wchar_t *wide)
{
    size_t length = mbstowcs(wide, text, MAX_LINE_BYTES + 1);
    size_t kept = 0;
    for (size_t i = 0; i < length; i++)
        if (wcwidth(wide[i]) != 0)
            wide[kept++] = simplify(wide[i]);
    wide[kept] = L'\0';
}

/* The length of the word that starts here, as in "dog", "don't" and "well-known", or 0. */
static size_t word_length(const wchar_t *text)
{
    size_t length = 0;
    while (iswalnum((wint_t)text[length]) ||
           (length > 0 && (text[length] == L'\'' || text[length] == L'-') &&
            iswalnum((wint_t)text[length + 1])))
        length++;
    return length;
}

void words_split(const char *text, struct words *words)
{
    wchar_t wide[MAX_LINE_BYTES + 1];
    decode(text, wide);
    words->count = 0;
    char *space = words->spelling;
    for (const wchar_t *at = wide; *at;) {
        size_t length = word_length(at);
        if (length == 0) {
            at++;
            continue;
        }
        if (words->count < MAX_WORDS)
            words->list[words->count] = space;
        words->count++;
        mbstate_t state = {0};
        while (length-- > 0)
            space += wcrtomb(space, *at++, &state);
        *space++ = '\0';
    }
}
