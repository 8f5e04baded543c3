/*
 * form.c - tells AArch64's loads and stores apart.
 */
#include <stdio.h>
#include <string.h>

#include "../forms.h"

bool form_decode(const uint8_t **at, const uint8_t *end, struct form *form)
{
    uint32_t word = 0;
    memcpy(&word, *at, min(sizeof word, (size_t)(end - *at)));
    *at += sizeof word;
    decode(word, 0, &form->decoded);
    return true;
}

/* A library's constants lie among its code, and add forms that no compiler would choose. */
uint64_t form_key(const struct form *form)
{
    const struct instruction *decoded = &form->decoded;
    uint64_t key = mix(mix(decoded->direct >> 24 & 0x3f, decoded->size), decoded->reads);
    key = mix(mix(key, decoded->index != NO_REGISTER), decoded->step != 0);
    key = mix(mix(key, decoded->step_register != NO_REGISTER), decoded->loads_base);
    return decoded->has_operand ? key | 1 : 0;
}

size_t form_operand_size(const struct form *form)
{
    return max(form->decoded.size, 1);
}

size_t form_most_bytes(const struct form *form, const struct context *context)
{
    (void)context;
    return form->decoded.size;
}

const char *form_text(const struct form *form)
{
    static char text[sizeof ".inst 0x12345678"];
    snprintf(text, sizeof text, ".inst %#010x", form->decoded.word);
    return text;
}
