/*
 * processor.c - which states of the processor, and which instructions, a worker can cope with.
 */
#include <sys/auxv.h>
#include <sys/prctl.h>

#include "arch/code.h"
#include "gate.h"
#include "layout.h"

enum { HAS_SME = 1 << 23, REGISTER_FIELD = 0x1f };

#define READ_SYSTEM_REGISTER(name)                                                                 \
    __extension__({                                                                                \
        uint64_t value_;                                                                           \
        __asm__ volatile("mrs %0, " name : "=r"(value_));                                          \
        value_;                                                                                    \
    })

static unsigned long features;
static bool is_counter_trapped;

uintptr_t arch_thread_pointer(void)
{
    return READ_SYSTEM_REGISTER("tpidr_el0");
}

uint64_t processor_vector_length(void)
{
    if (!(features & HWCAP_SVE))
        return 0;
    register uint64_t length __asm__("x0");
    __asm__ volatile(".inst 0x04bf5020" : "=r"(length)); /* rdvl x0, 1 */
    return length;
}

static bool has_guarded_control_stack(void)
{
    register uint64_t is_off __asm__("x16") = 1;
    __asm__ volatile("hint 40" : "+r"(is_off)); /* chkfeat */
    return !is_off;
}

/* A frame of our making could turn SME off, and has no token on a guarded control stack. */
bool processor_can_resume(void)
{
    features = getauxval(AT_HWCAP);
    bool uses_sme = getauxval(AT_HWCAP2) & HAS_SME && READ_SYSTEM_REGISTER("s3_3_c4_c2_2");
    return !uses_sme && !has_guarded_control_stack();
}

uint64_t processor_mode_bits(void)
{
    return (features & HWCAP_DIT ? READ_SYSTEM_REGISTER("s3_3_c4_c2_5") : 0) |
           (features & HWCAP_SSBS ? READ_SYSTEM_REGISTER("s3_3_c4_c2_6") : 0);
}

/* Segments hold signed return addresses, which are good only under the same keys. */
static void sign_with_both_keys(uint64_t signatures[2])
{
    __asm__ volatile("mov x16, 0\n\t"
                     "mov x17, 0\n\t"
                     "hint 8\n\t" /* pacia1716 */
                     "mov %0, x17\n\t"
                     "mov x17, 0\n\t"
                     "hint 10\n\t" /* pacib1716 */
                     "mov %1, x17"
                     : "=r"(signatures[0]), "=r"(signatures[1])
                     :
                     : "x16", "x17");
}

void processor_describe(struct entry *entry)
{
    entry->thread_pointer = arch_thread_pointer();
    entry->vector_length = processor_vector_length();
    sign_with_both_keys(entry->signatures);
}

const char *arch_start(void)
{
    features = getauxval(AT_HWCAP);
    /* The program's name is at the top of the stack. */
    return getauxval(AT_EXECFN) < PRIVATE_RANGE.end     ? "the address space is too small"
           : processor_vector_length() > LONGEST_VECTOR ? "SVE vectors are longer than 512 bits"
           : OS(prctl, PR_GET_TAGGED_ADDR_CTRL) > 0     ? "the program uses memory tagging"
                                                        : NULL;
}

bool arch_has_changed(void)
{
    return false;
}

/* Linux can trap the counter from 6.12 on. Before that, code that reads it is not let run. */
bool arch_forbid_clock(void)
{
    is_counter_trapped = OS(prctl, PR_SET_TSC, PR_TSC_SIGSEGV) == 0;
    return true;
}

static bool is_harmless(uint32_t word)
{
    switch (word & ~(uint32_t)REGISTER_FIELD) {
    case 0xd51b4200: /* msr nzcv */
    case 0xd51b4400: /* msr fpcr */
    case 0xd51b4420: /* msr fpsr */
    /* SME is never on in a worker, so what turns it off changes nothing. */
    case 0xd51bd0a0: /* msr tpidr2_el0 */
    case 0xd5034260: /* smstop sm */
    case 0xd5034460: /* smstop za */
    case 0xd5034660: /* smstop */
        return true;
    case 0xd53be040: /* mrs cntvct_el0 */
    case 0xd53be0c0: /* mrs cntvctss_el0 */
        return is_counter_trapped;
    case 0xd53be020: /* mrs cntpct_el0 */
    case 0xd53be0a0: /* mrs cntpctss_el0 */
    case 0xd50b7520: /* ic ivau: adoption would bring home new code, but not this */
        return false;
    default: /* any other write to a system register or to the processor's mode */
        return word >> 16 != 0xd51b && (word & 0xfffff01f) != 0xd503401f;
    }
}

bool code_is_harmless(uintptr_t page)
{
    const uint32_t *words = (const uint32_t *)page;
    for (size_t i = 0; i < PAGE / sizeof *words; i++)
        if (words[i] >> 24 == 0xd5 && !is_harmless(words[i]))
            return false;
    return true;
}
