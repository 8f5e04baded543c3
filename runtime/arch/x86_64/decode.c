/*
 * decode.c - reduces what Zydis knows of an instruction to what stubs need.
 *
 * A form is only given where the bytes touched follow from the operand's
 * address and size. A register only counts as killed by a few plain moves.
 */
#include <Zydis/Zydis.h>
#include <string.h>

#include "instruction.h"

#define IS(name) (raw->mnemonic == ZYDIS_MNEMONIC_##name)

enum { PUSH_IMMEDIATE = 0x68 };

uintptr_t code_decoder(void)
{
    return (uintptr_t)ZydisDecoderDecodeFull;
}

static uint8_t number_of(ZydisRegister reg)
{
    reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    return reg >= ZYDIS_REGISTER_RAX && reg <= ZYDIS_REGISTER_R15
               ? (uint8_t)(reg - ZYDIS_REGISTER_RAX)
               : NO_REGISTER;
}

static uint16_t bit_of(uint8_t number)
{
    return number == NO_REGISTER ? 0 : (uint16_t)(1U << number);
}

static void find_registers(const ZydisDecodedInstruction *raw, const ZydisDecodedOperand *operands,
                           struct instruction *to)
{
    bool to_register = raw->operand_count && operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER;
    bool clears = IS(XOR) && to_register && operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                  operands[0].reg.value == operands[1].reg.value;
    bool replaces = to_register && operands[0].size >= 32 &&
                    (clears || IS(MOV) || IS(MOVZX) || IS(MOVSX) || IS(MOVSXD) || IS(LEA));
    to->reg = to_register ? number_of(operands[0].reg.value) : NO_REGISTER;
    for (size_t i = 0; i < raw->operand_count; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            to->uses |=
                bit_of(number_of(operand->mem.base)) | bit_of(number_of(operand->mem.index));
        } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            ZydisRegister reg = operand->reg.value;
            uint16_t bit = bit_of(number_of(reg));
            to->data_registers |= bit;
            to->uses_high_byte |= reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;
            *(replaces && (i == 0 || clears) ? &to->kills : &to->uses) |= bit;
        }
    }
    const ZydisAccessedFlags *flags = raw->cpu_flags;
    if (!flags)
        return;
    to->changes_flags = flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
    to->uses |= flags->tested << 16 & LIVE_FLAGS;
    if (IS(ADD) || IS(SUB) || IS(CMP) || IS(TEST) || IS(AND) || IS(OR) || IS(XOR) || IS(NEG) ||
        IS(INC) || IS(DEC) || IS(IMUL) || IS(COMISD) || IS(COMISS) || IS(UCOMISD) || IS(UCOMISS) ||
        IS(VCOMISD) || IS(VCOMISS) || IS(VUCOMISD) || IS(VUCOMISS) ||
        ((IS(SHL) || IS(SHR) || IS(SAR)) && operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
         operands[1].imm.value.u % 32))
        to->kills |=
            (flags->modified | flags->set_0 | flags->set_1 | flags->undefined) << 16 & LIVE_FLAGS;
}

static uint32_t vector_bit(ZydisRegister reg)
{
    reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    return reg >= ZYDIS_REGISTER_ZMM0 && reg <= ZYDIS_REGISTER_ZMM31
               ? UINT32_C(1) << (reg - ZYDIS_REGISTER_ZMM0)
               : 0;
}

static void find_vectors(const ZydisDecodedInstruction *raw, const ZydisDecodedOperand *operands,
                         struct instruction *to)
{
    /* These use registers that their operands do not list. */
    if (raw->meta.category == ZYDIS_CATEGORY_XSAVE ||
        raw->meta.category == ZYDIS_CATEGORY_XSAVEOPT || IS(FXSAVE) || IS(FXSAVE64) ||
        raw->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        to->vectors = UINT32_MAX;
    for (size_t i = 0; i < raw->operand_count; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            to->vectors |= vector_bit(operands[i].reg.value);
        else if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            to->vectors |= vector_bit(operands[i].mem.index);
    if (to->form == FORM_OPERAND && IS(MOVAPS))
        to->move = to->writes ? STORES_VECTOR : LOADS_VECTOR;
    else if (to->form == FORM_OPERAND && IS(MOVLPS) && !to->writes)
        to->move = REPLACES_LOW_HALF;
}

static enum transfer find_transfer(const ZydisDecodedInstruction *raw)
{
    bool direct = raw->raw.imm[0].is_relative;
    bool plain = raw->meta.branch_type != ZYDIS_BRANCH_TYPE_FAR &&
                 !(raw->attributes & (ZYDIS_ATTRIB_HAS_OPERANDSIZE | ZYDIS_ATTRIB_HAS_ADDRESSSIZE));
    switch (raw->meta.category) {
    case ZYDIS_CATEGORY_COND_BR: /* only jcc, not loop, jrcxz or xbegin */
        return plain && (raw->opcode & 0xf0) == (raw->opcode_map ? 0x80 : 0x70) ? BRANCHES
                                                                                : IMMOVABLE;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return !plain || !IS(JMP) ? IMMOVABLE : direct ? JUMPS : JUMPS_INDIRECTLY;
    case ZYDIS_CATEGORY_CALL:
        return !plain ? IMMOVABLE : direct ? CALLS : CALLS_INDIRECTLY;
    case ZYDIS_CATEGORY_RET:
        return plain && raw->opcode == 0xc3 ? RETURNS : IMMOVABLE;
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_SYSRET:
    case ZYDIS_CATEGORY_SYSTEM:
    case ZYDIS_CATEGORY_INTERRUPT:
        return IMMOVABLE;
    default:
        return direct || IS(UD0) || IS(UD1) || IS(UD2) ||
                       (raw->address_width != 64 && raw->attributes & ZYDIS_ATTRIB_IS_RELATIVE)
                   ? IMMOVABLE
                   : GOES_ON;
    }
}

/* Whether the bytes that it touches are other than its operand says. */
static bool is_irregular(const ZydisDecodedInstruction *raw, const ZydisDecodedOperand *operands)
{
    switch (raw->meta.category) {
    case ZYDIS_CATEGORY_AMX_TILE:
    case ZYDIS_CATEGORY_CET:
    case ZYDIS_CATEGORY_CLDEMOTE:
    case ZYDIS_CATEGORY_CLFLUSHOPT:
    case ZYDIS_CATEGORY_CLWB:
    case ZYDIS_CATEGORY_COMPRESS:
    case ZYDIS_CATEGORY_EXPAND:
    case ZYDIS_CATEGORY_MPX:
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_XSAVE:
    case ZYDIS_CATEGORY_XSAVEOPT:
        return true;
    default:
        return IS(CLFLUSH) || IS(VMASKMOVPS) || IS(VMASKMOVPD) || IS(VPMASKMOVD) ||
               IS(VPMASKMOVQ) || IS(FNSTENV) || IS(FLDENV) ||
               ((IS(BT) || IS(BTS) || IS(BTR) || IS(BTC)) &&
                operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER);
    }
}

/* The size of the piece of memory that each bit of the mask stands for, or 0 if not known. */
static uint8_t masked_element_size(const ZydisDecodedInstruction *raw)
{
    return IS(VMOVDQU8) || IS(VPCMPB) || IS(VPCMPUB) || IS(VPCMPEQB) || IS(VPMINUB) ? 1
           : IS(VMOVDQU16)                                                          ? 2
           : IS(VMOVDQU32) || IS(VMOVDQA32) || IS(VMOVUPS) || IS(VMOVAPS) || IS(VPCMPD) ||
                   IS(VPCMPEQD) || IS(VPMINUD)
               ? 4
           : IS(VMOVDQU64) || IS(VMOVDQA64) || IS(VMOVUPD) || IS(VMOVAPD) ? 8
                                                                          : 0;
}

/* Describes the operand that the ModRM byte encodes. Returns whether a stub could rewrite it. */
static bool find_operand(const ZydisDecodedInstruction *raw, const ZydisDecodedOperand *operand,
                         struct instruction *to)
{
    to->has_operand = true;
    to->base = number_of(operand->mem.base);
    to->index = number_of(operand->mem.index);
    to->scale = operand->mem.scale;
    to->displacement = (int32_t)operand->mem.disp.value;
    to->is_relative = operand->mem.base == ZYDIS_REGISTER_RIP;
    if (to->is_relative)
        to->target = instruction_end(to) + (uintptr_t)operand->mem.disp.value;
    to->in_fs = operand->mem.segment == ZYDIS_REGISTER_FS;
    to->writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    /* A write that may not happen leaves the old bytes, which is as good as reading them. */
    to->reads =
        operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE);
    to->size = (uint8_t)(operand->size / 8);
    to->modrm_at = raw->raw.modrm.offset;
    to->operand_end = (uint8_t)(to->modrm_at + 1 + !!(raw->attributes & ZYDIS_ATTRIB_HAS_SIB) +
                                raw->raw.disp.size / 8);
    return operand->mem.type == ZYDIS_MEMOP_TYPE_MEM && raw->address_width == 64 &&
           operand->mem.segment != ZYDIS_REGISTER_GS && operand->size % 8 == 0 &&
           operand->size >= 8 && operand->size <= 512 && (to->reads || to->writes);
}

static bool find_encoding(const ZydisDecodedInstruction *raw, struct instruction *to)
{
    to->opcode_at = raw->raw.prefix_count;
    for (size_t i = 0; i < raw->raw.prefix_count; i++)
        if ((to->bytes[i] & 0xf0) == 0x40) { /* REX has an effect only as the last prefix */
            to->opcode_at = (uint8_t)i;
            if (i + 1 != raw->raw.prefix_count)
                return false;
        }
    switch (raw->encoding) {
    case ZYDIS_INSTRUCTION_ENCODING_LEGACY:
        to->encoding = ENCODING_LEGACY;
        return true;
    case ZYDIS_INSTRUCTION_ENCODING_VEX:
        to->encoding = to->bytes[to->opcode_at] == 0xc5 ? ENCODING_VEX2 : ENCODING_VEX3;
        return true;
    case ZYDIS_INSTRUCTION_ENCODING_EVEX:
        to->encoding = ENCODING_EVEX;
        return true;
    default:
        return false;
    }
}

static enum form find_form(const ZydisDecodedInstruction *raw, const ZydisDecodedOperand *operands,
                           struct instruction *to)
{
    size_t hidden = 0;
    bool regular = false;
    for (size_t i = 0; i < raw->operand_count; i++) {
        if (operands[i].type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        if (operands[i].encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM)
            regular = find_operand(raw, &operands[i], to);
        else
            hidden++;
    }
    if (to->transfer == IMMOVABLE || (to->has_operand && !regular) || !find_encoding(raw, to))
        return FORM_NONE;
    if (to->transfer == RETURNS)
        return FORM_RETURN;
    if (to->transfer == CALLS || to->transfer == CALLS_INDIRECTLY)
        return to->has_operand ? FORM_OPERAND : FORM_CALL;
    if (raw->operand_width == 64 && IS(PUSH) && raw->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT)
        return FORM_PUSH;
    if (raw->operand_width == 64 && IS(POP) && to->reg != NO_REGISTER)
        return FORM_POP;
    if (raw->operand_width == 64 && IS(LEAVE))
        return FORM_LEAVE;
    if (raw->meta.category == ZYDIS_CATEGORY_STRINGOP) {
        uint8_t opcode = raw->opcode & 0xfe;
        to->size = raw->operand_width / 8;
        to->repeats = raw->attributes & ZYDIS_ATTRIB_HAS_REP;
        return raw->address_width != 64 ||
                       raw->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT | ZYDIS_ATTRIB_HAS_REPNE)
                   ? FORM_NONE
               : opcode == 0xa4 ? FORM_COPY
               : opcode == 0xaa ? FORM_FILL
                                : FORM_NONE;
    }
    /* A stub needs room for one more prefix byte. */
    if (!to->has_operand || hidden || is_irregular(raw, operands) ||
        to->length == LONGEST_INSTRUCTION)
        return FORM_NONE;
    if (to->encoding != ENCODING_EVEX || raw->avx.mask.reg == ZYDIS_REGISTER_K0)
        return FORM_OPERAND;
    to->mask = (uint8_t)(raw->avx.mask.reg - ZYDIS_REGISTER_K0);
    to->element_size = masked_element_size(raw);
    to->reads = !to->writes;
    return to->element_size && to->size * 8 == raw->avx.vector_length ? FORM_MASKED : FORM_NONE;
}

bool decode(const uint8_t *bytes, size_t available, uintptr_t address, struct instruction *to)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded, *raw = &decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, available, raw, operands)))
        return false;

    *to = (struct instruction){.address = address, .length = raw->length};
    memcpy(to->bytes, bytes, raw->length);
    to->transfer = find_transfer(raw);
    to->condition = raw->opcode & 0x0f;
    to->immediate = (int32_t)raw->raw.imm[0].value.s;
    if (raw->raw.imm[0].is_relative)
        to->target = instruction_end(to) + (uintptr_t)raw->raw.imm[0].value.s;
    to->is_padding = IS(NOP) || IS(INT3);
    find_registers(raw, operands, to);
    to->form = find_form(raw, operands, to);
    find_vectors(raw, operands, to);
    /* A lazy call's jump, which the push of its number follows, may lead to the loader. */
    if (to->transfer == JUMPS_INDIRECTLY && to->is_relative && available > raw->length &&
        bytes[raw->length] == PUSH_IMMEDIATE)
        to->kills |= LIVE_FLAGS | 1U << R11;
    to->only_compares = (IS(CMP) || IS(TEST)) && !to->has_operand;
    if ((to->transfer == CALLS_INDIRECTLY && to->form == FORM_NONE) ||
        (raw->attributes & ZYDIS_ATTRIB_IS_RELATIVE && !to->target))
        to->transfer = IMMOVABLE;
    return true;
}
