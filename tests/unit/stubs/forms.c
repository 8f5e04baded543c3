/*
 * forms.c - finds instruction forms by decoding machine code.
 *
 * Two instructions have the same form if they differ only in constants and in
 * registers that are encoded alike.
 */
#include "forms.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

enum { MAX_FORMS = 8192, KEY_SLOTS = 4 * MAX_FORMS };

extern const uint8_t rare_forms[], rare_forms_end[];

struct form forms[MAX_FORMS];
size_t form_count;

static uint64_t mix(uint64_t key, uint64_t value)
{
    key = (key ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 32;
}

static unsigned register_kind(ZydisRegister reg)
{
    bool is_high_byte = reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;
    return (unsigned)ZydisRegisterGetClass(reg) << 8 | (reg == ZYDIS_REGISTER_RSP) << 4 |
           is_high_byte << 3 | (ZydisRegisterGetId(reg) >> 3 & 7);
}

/* Returns 0 for an instruction that does not access memory, or only works where it is. */
static uint64_t key_of(const struct form *form)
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

static bool is_new(uint64_t key)
{
    static uint64_t keys[KEY_SLOTS];
    size_t at = (key >> 1) % KEY_SLOTS;
    while (keys[at] && keys[at] != key)
        at = (at + 1) % KEY_SLOTS;
    bool was_absent = keys[at] != key;
    keys[at] = key;
    return was_absent;
}

static void add_code(const uint8_t *at, const uint8_t *end, bool takes_all)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    while (at < end && form_count < MAX_FORMS) {
        struct form *form = &forms[form_count];
        if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, at, (size_t)(end - at), &form->decoded,
                                               form->operands))) {
            at++;
            continue;
        }
        memcpy(form->bytes, at, form->decoded.length);
        at += form->decoded.length;
        form_count += takes_all || is_new(key_of(form));
    }
}

static int add_module(struct dl_phdr_info *module, size_t size, void *wanted)
{
    (void)size;
    if (module->dlpi_addr != ((const struct link_map *)wanted)->l_addr)
        return 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        const uint8_t *start = (const uint8_t *)(module->dlpi_addr + part->p_vaddr);
        if (part->p_type == PT_LOAD && part->p_flags & PF_X)
            add_code(start, start + part->p_filesz, false);
    }
    return 1;
}

bool forms_add_library(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY);
    struct link_map *map = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 &&
           dl_iterate_phdr(add_module, map);
}

void forms_add_rare(void)
{
    add_code(rare_forms, rare_forms_end, true);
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
