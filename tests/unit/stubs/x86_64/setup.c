#include "../setup.h"

#include <string.h>

enum {
    STATUS_FLAGS = 0x8d5,
    DIRECTION_FLAG = 0x400,
    FIXED_FLAGS = 0x202,
    X87_WORDS = 5,
    X87_REGISTERS = 32,
    VECTORS_END = FPU_XMM + 256,
    VECTOR_FEATURES = 0xe7,
    LONGEST_STRING = 40,
};

static void randomize_fpu(unsigned char *fpu)
{
    /* Default control words, and four values on the x87 stack. */
    static const uint8_t x87[] = {0x7f, 0x03, 0x00, 0x20, 0xf0};
    const uint32_t mxcsr = 0x1f80;
    uint32_t features, high;
    __asm__("xgetbv" : "=a"(features), "=d"(high) : "c"(0));
    setup_fill(fpu, FPU_SIZE);
    memset(fpu, 0, X87_REGISTERS);
    memset(fpu + FPU_HEADER, 0, FPU_LEGACY_SIZE - FPU_HEADER);
    memcpy(fpu, x87, sizeof x87);
    memcpy(fpu + FPU_MXCSR, &mxcsr, sizeof mxcsr);
    fpu[FPU_HEADER] = features & VECTOR_FEATURES;
    for (unsigned char *value = fpu + X87_REGISTERS; value < fpu + FPU_XMM; value += 16) {
        value[7] |= 0x80; /* a normal number of modest size */
        value[8] &= 0x07;
        value[9] = 0x40;
    }
}

void setup_randomize(struct state *state)
{
    struct context *context = &state->context;
    setup_fill(state->data, DATA_SIZE);
    setup_fill(context->registers, sizeof context->registers);
    /* Division overflows otherwise. */
    if (setup_random() % 4) {
        context->registers[RDX] = 0;
        context->registers[RAX] &= ~UINT64_C(0xf000);
    }
    context->flags =
        FIXED_FLAGS | (setup_random() & STATUS_FLAGS) | (setup_random() % 4 ? 0 : DIRECTION_FLAG);
    randomize_fpu(context->fpu);
}

static uint64_t *register_in(struct context *context, ZydisRegister reg)
{
    return ZydisRegisterGetClass(reg) == ZYDIS_REGCLASS_GPR64
               ? &context->registers[ZydisRegisterGetId(reg)]
               : NULL;
}

/* Changes a register if the operand has one, and otherwise the displacement in `bytes`. */
static bool aim_operand(const struct form *form, const ZydisDecodedOperand *operand,
                        uintptr_t address, struct context *context, uint8_t *bytes)
{
    uint64_t *base = register_in(context, operand->mem.base);
    uint64_t *index = register_in(context, operand->mem.index);
    if (operand->mem.segment == ZYDIS_REGISTER_FS)
        address -= arch_thread_pointer();
    uint64_t rest = address - (uint64_t)operand->mem.disp.value;
    if (base && base != index) {
        *base = rest - (index ? *index * operand->mem.scale : 0);
        return true;
    }
    if (index) {
        unsigned factor = operand->mem.scale + (base ? 1 : 0);
        *index = rest / factor;
        return rest % factor == 0;
    }
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        address -= context->pc + form->decoded.length;
    int32_t displacement = (int32_t)address;
    memcpy(bytes + form->decoded.raw.disp.offset, &displacement, sizeof displacement);
    return (uintptr_t)(intptr_t)displacement == address;
}

/* Where the stack or a string's other end goes: overlapping, on the same page, or on the last. */
static uintptr_t second_address(uintptr_t first, bool may_overlap)
{
    uint64_t choice = setup_random() % 3;
    return choice == 0 && may_overlap ? first + setup_random() % 32 - 16
           : choice == 1              ? (uintptr_t)machine_data + PAGE / 8
                                      : (uintptr_t)machine_data + DATA_SIZE - PAGE / 2;
}

static bool form_names(const struct form *form, ZydisRegister reg)
{
    for (const ZydisDecodedOperand *operand = form->operands;
         operand < form->operands + form->decoded.operand_count; operand++)
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY
                ? operand->mem.base == reg || operand->mem.index == reg
                : operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == reg)
            return true;
    return false;
}

/* A stub may repeat the comparison instead of saving the flags, unless the move spoils it. */
static size_t add_prelude(const struct form *form, uint8_t *bytes)
{
    uint8_t moved = setup_random() % 8;
    /* cmp, between two of %r8 to %r15; mov $7, moved */
    const uint8_t prelude[] = {0x4d, 0x39, 0xc0 | setup_random() % 64, 0x41, 0xb8 | moved, 7, 0,
                               0,    0};
    size_t size = form_names(form, ZYDIS_REGISTER_R8 + moved) ? 3 : sizeof prelude;
    memcpy(bytes, prelude, size);
    return size;
}

/* Uses some values, overwrites a register and the flags, and ends a loop that runs once. */
static size_t add_sequel(uint8_t *bytes, size_t size)
{
    static const uint8_t uses[][4] = {
        {0x49, 0x83, 0xd7, 0x00}, /* adc $0, %r15 */
        {0x4c, 0x0f, 0x42, 0xf6}, /* cmovc %rsi, %r14 */
        {0x41, 0x0f, 0x92, 0xc3}, /* setc %r11b */
        {0x66, 0xbf, 0x01, 0x00}, /* mov $1, %di */
        {0x4b, 0x8d, 0x1c, 0x1f}, /* lea (%r15,%r11), %rbx */
        {0x49, 0xff, 0xc2, 0x90}, /* inc %r10; nop */
    };
    for (uint64_t count = setup_random() % 3; count--; size += sizeof *uses)
        memcpy(bytes + size, uses[setup_random() % COUNT_OF(uses)], sizeof *uses);
    uint8_t dead = setup_random() % REGISTERS;
    /* mov $7, dead; cmp %eax, %eax; jne start */
    uint8_t kills[] = {0x40 | dead >> 3, 0xb8 | (dead & 7), 7, 0, 0, 0, 0x39, 0xc0, 0x75, 0};
    kills[sizeof kills - 1] = (uint8_t)(0 - size - sizeof kills);
    memcpy(bytes + size, kills, sizeof kills);
    return size + sizeof kills;
}

/* Makes a call, jump or return end the run. */
static void set_destination(const struct form *form, uintptr_t address, struct state *state)
{
    ZydisInstructionCategory category = form->decoded.meta.category;
    const ZydisDecodedOperand *first = &form->operands[0];
    uintptr_t gate = (uintptr_t)arch_return_gate, offset = address - (uintptr_t)machine_data;
    if (category != ZYDIS_CATEGORY_CALL && category != ZYDIS_CATEGORY_UNCOND_BR &&
        category != ZYDIS_CATEGORY_RET)
        return;
    if (first->type == ZYDIS_OPERAND_TYPE_REGISTER && category != ZYDIS_CATEGORY_RET)
        state->context.registers[ZydisRegisterGetId(first->reg.value)] = gate;
    else if (offset <= DATA_SIZE - sizeof gate)
        memcpy(state->data + offset, &gate, sizeof gate);
}

uintptr_t setup_aim(const struct form *form, uintptr_t address, bool in_loop, struct state *state)
{
    struct context *context = &state->context;
    bool is_string = form->decoded.meta.category == ZYDIS_CATEGORY_STRINGOP;
    uint8_t bytes[CODE_SLOT];
    size_t at = in_loop ? add_prelude(form, bytes) : 0, size = at + form->decoded.length, first = 0;
    uintptr_t start = machine_next_code();
    memcpy(bytes + at, form->bytes, form->decoded.length);
    context->pc = start + at;
    if (is_string)
        context->registers[RCX] %= LONGEST_STRING;
    while (form->operands[first].type != ZYDIS_OPERAND_TYPE_MEMORY)
        first++;
    /* The first operand is aimed last, since it may share the stack pointer with another. */
    for (size_t i = form->decoded.operand_count; i-- > first;)
        if (form->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            !aim_operand(form, &form->operands[i],
                         i == first ? address : second_address(address, is_string), context,
                         bytes + at))
            return 0;
    set_destination(form, address, state);
    machine_add_code(bytes, in_loop ? add_sequel(bytes, size) : size);
    context->pc = start;
    return start + at;
}

/* Patched code cannot be read, so the jump's target is kept elsewhere. */
size_t setup_ending(uint8_t *bytes)
{
    static _Thread_local void (*gate)(void) = arch_return_gate;
    static const uint8_t jump_through_fs[] = {0x64, 0xff, 0x24, 0x25};
    int32_t offset = (int32_t)((uintptr_t)&gate - arch_thread_pointer());
    memcpy(bytes, jump_through_fs, sizeof jump_through_fs);
    memcpy(bytes + sizeof jump_through_fs, &offset, sizeof offset);
    return sizeof jump_through_fs + sizeof offset;
}

static bool same_part(const struct context *a, const struct context *b, size_t start, size_t end)
{
    return !memcmp(a->fpu + start, b->fpu + start, end - start);
}

/* Leaves out undefined flags, and the x87's record of its last instruction's addresses. */
const char *setup_compare(const struct form *form, const struct context *a, const struct context *b)
{
    uint64_t undefined = form->decoded.cpu_flags ? form->decoded.cpu_flags->undefined : 0;
    if (memcmp(a->registers, b->registers, sizeof a->registers) != 0)
        return "integer registers differ";
    if ((a->flags ^ b->flags) & ~undefined)
        return "flags differ";
    if (!same_part(a, b, 0, X87_WORDS) ||
        !same_part(a, b, FPU_MXCSR, FPU_MXCSR + sizeof(uint32_t)) ||
        !same_part(a, b, X87_REGISTERS, VECTORS_END) || !same_part(a, b, FPU_LEGACY_SIZE, FPU_SIZE))
        return "floating-point or vector registers differ";
    return NULL;
}
