/*
 * form.c - what Zydis says about an instruction under test.
 */
#include <string.h>

#include "../forms.h"

bool form_decode(const uint8_t **at, const uint8_t *end, struct form *form)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, *at, (size_t)(end - *at), &form->decoded,
                                           form->operands))) {
        ++*at;
        return false;
    }
    memcpy(form->bytes, *at, form->decoded.length);
    *at += form->decoded.length;
    form->transfers = form->decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
    form->pushes = form->decoded.meta.category == ZYDIS_CATEGORY_CALL;
    form->is_masked = form->decoded.avx.mask.reg > ZYDIS_REGISTER_K0;
    return true;
}

static unsigned register_kind(ZydisRegister reg)
{
    bool is_high_byte = reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;
    return (unsigned)ZydisRegisterGetClass(reg) << 8 | (reg == ZYDIS_REGISTER_RSP) << 4 |
           is_high_byte << 3 | (ZydisRegisterGetId(reg) >> 3 & 7);
}

uint64_t form_key(const struct form *form)
{
    const ZydisDecodedInstruction *decoded = &form->decoded;
    uint64_t key = mix(mix(decoded->mnemonic, decoded->attributes), decoded->encoding);
    bool accesses = false;
    key = mix(key, decoded->avx.mask.mode << 8 | decoded->raw.disp.size);
    for (size_t i = 0; i < decoded->operand_count; i++) {
        const ZydisDecodedOperand *operand = &form->operands[i];
        key = mix(key, operand->type << 16 | operand->size);
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            key = mix(key, register_kind(operand->reg.value));
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        key = mix(mix(key, register_kind(operand->mem.base)), register_kind(operand->mem.index));
        accesses |= operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN;
    }
    return accesses && decoded->mnemonic != ZYDIS_MNEMONIC_NOP && !decoded->raw.imm[0].is_relative
               ? key | 1
               : 0;
}

size_t form_operand_size(const struct form *form)
{
    const ZydisDecodedOperand *operand = form->operands;
    while (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        operand++;
    return min(max(operand->size / 8, 1), WIDEST);
}

size_t form_most_bytes(const struct form *form, const struct context *context)
{
    size_t most = 0;
    for (size_t i = 0; i < form->decoded.operand_count; i++)
        most += form->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY ? form_operand_size(form) : 0;
    if (form->decoded.attributes & ZYDIS_ATTRIB_HAS_REP)
        most *= context->registers[RCX];
    return most;
}

const char *form_text(const struct form *form)
{
    static char text[256];
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterFormatInstruction(&formatter, &form->decoded, form->operands,
                                    form->decoded.operand_count_visible, text, sizeof text,
                                    ZYDIS_RUNTIME_ADDRESS_NONE, NULL);
    return text;
}
