#include "../setup.h"

#include <string.h>

#include "gate.h"

enum { UNSIGNED_WORD = 2, SIGNED_WORD = 6, LONGEST_SEQUEL = 8, PREDICATES = 17 };

/* No form changes them. */
static unsigned char predicates[PREDICATES * LONGEST_VECTOR / 8];

static void randomize_scalable(struct context *context)
{
    size_t length = context->vector_length, each = length / 8;
    setup_fill(context->scalable, sizeof context->scalable);
    for (size_t i = 0; i < COUNT_OF(context->vectors); i++)
        memcpy(context->scalable + i * length, context->vectors[i], sizeof context->vectors[i]);
    /* The first-fault register's ones come before its zeros. */
    unsigned char *first = context->scalable + COUNT_OF(context->vectors) * length;
    memset(first + (PREDICATES - 1) * each, 0, each);
    first[(PREDICATES - 1) * each] = (unsigned char)(0xff >> setup_random() % 8);
    memcpy(predicates, first, PREDICATES * each);
}

void setup_randomize(struct state *state)
{
    struct context *context = &state->context;
    setup_fill(state->data, DATA_SIZE);
    setup_fill(context->registers, sizeof context->registers);
    setup_fill(context->vectors, sizeof context->vectors);
    context->flags = setup_random() % 16 << 28;
    context->fpsr = setup_random() % 32;
    context->fpcr = (uint32_t)(setup_random() % 4 << 22);
    context->vector_length = setup_random() % 2 ? processor_vector_length() : 0;
    if (context->vector_length)
        randomize_scalable(context);
}

static bool aim_operand(const struct instruction *decoded, uintptr_t address, uint64_t *registers)
{
    uint64_t index = decoded->index < ZERO ? registers[decoded->index] : 0;
    index = decoded->extension == UNSIGNED_WORD ? (uint32_t)index
            : decoded->extension == SIGNED_WORD ? (uint64_t)(int32_t)index
                                                : index;
    if (decoded->base == SP) {
        index &= ~UINT64_C(15);
        if (decoded->index < ZERO)
            registers[decoded->index] &= ~UINT64_C(15);
    } else if (setup_random() % 4 == 0) {
        address |= setup_random() << 56; /* a tag */
    }
    registers[decoded->base] =
        address - (uint64_t)(int64_t)decoded->displacement - (index << decoded->shift);
    return decoded->base == SP ? registers[SP] % 16 == 0 : decoded->base != decoded->index;
}

/* An instruction on the registers that stubs like best, to try what is taken for dead. */
static uint32_t random_computation(void)
{
    enum { D = 1, N = 1 << 5, A = 1 << 10, M = 1 << 16 };
    static const struct {
        uint32_t word, fields;
    } kinds[] = {
        {0xd28000e0, D},             /* movz */
        {0xf2a000e0, D},             /* movk */
        {0x30000020, D},             /* adr */
        {0xf0ffffe0, D},             /* adrp */
        {0xd53bd040, D},             /* mrs tpidr_el0 */
        {0x91000400, D | N},         /* add, immediate */
        {0xb3401c00, D | N},         /* bfxil */
        {0xd3401c00, D | N},         /* ubfx */
        {0xdac00c00, D | N},         /* rev */
        {0xdac10000, D | N},         /* pacia */
        {0x9e670000, D | N},         /* fmov, to a vector */
        {0x9e660000, D | N},         /* fmov, from one */
        {0x93c02000, D | N | M},     /* extr */
        {0xca000000, D | N | M},     /* eor */
        {0x9a800000, D | N | M},     /* csel */
        {0x9a000000, D | N | M},     /* adc */
        {0x9ac02400, D | N | M},     /* lsr */
        {0xfa400001, N | M},         /* ccmp */
        {0x9b000000, D | N | A | M}, /* madd */
        {0xb4000040, D},             /* cbz, over the next */
        {0x37080040, D},             /* tbnz, likewise */
        {0x5400004b, 0},             /* b.lt, likewise */
    };
    size_t kind = setup_random() % (COUNT_OF(kinds) + 4);
    kind = kind < COUNT_OF(kinds) ? kind : 0;
    if (kinds[kind].word == 0xdac10000 && !processor_vector_length()) /* an older processor */
        kind = 0;
    return kinds[kind].word | ((uint32_t)setup_random() & 3 * kinds[kind].fields);
}

uintptr_t setup_aim(const struct form *form, uintptr_t address, bool in_loop, struct state *state)
{
    const uint32_t no_op = 0xd503201f, if_zero_is_not = 0xb500001f;
    uint32_t words[CODE_SLOT / INSTRUCTION_LENGTH] = {form->decoded.word};
    uint32_t count = 1;
    if (form->decoded.has_operand &&
        !aim_operand(&form->decoded, address, state->context.registers))
        return 0;
    if (in_loop) {
        while (count <= LONGEST_SEQUEL)
            words[count++] = random_computation();
        words[count++] = no_op;
        words[count] = if_zero_is_not | (-count & 0x7ffff) << 5; /* ends a loop that runs once */
        count++;
    }
    state->context.pc = machine_next_code();
    machine_add_code((const uint8_t *)words, count * sizeof *words);
    return state->context.pc;
}

/* A jump to the return gate would change x16 and x17. */
size_t setup_ending(uint8_t *bytes)
{
    const uint32_t breakpoint = 0xd4200000;
    memcpy(bytes, &breakpoint, sizeof breakpoint);
    return sizeof breakpoint;
}

const char *setup_compare(const struct form *form, const struct context *a, const struct context *b)
{
    size_t length = a->vector_length, vectors = COUNT_OF(a->vectors) * length;
    (void)form;
    if (memcmp(a->registers, b->registers, sizeof a->registers) != 0)
        return "integer registers differ";
    if (a->flags != b->flags || a->fpsr != b->fpsr || a->fpcr != b->fpcr)
        return "flags differ";
    if (memcmp(a->vectors, b->vectors, sizeof a->vectors) != 0)
        return "vector registers differ";
    if (length && (b->vector_length != length || memcmp(a->scalable, b->scalable, vectors) != 0 ||
                   memcmp(predicates, b->scalable + vectors, PREDICATES * length / 8) != 0))
        return "SVE registers differ";
    return NULL;
}
