#include "trial.h"

#include <stdio.h>
#include <string.h>

#include "setup.h"

enum { ROUNDS = 4, SAMPLES_FOR_MEMO = 50 };

static struct state initial;
static struct outcome native, stubbed;
static uint8_t expected_seen[DATA_SIZE], expected_written[DATA_SIZE];

static enum verdict differs(const struct form *form, const char *what)
{
    fprintf(stderr, "%s: %s\n", form_text(form), what);
    return DIFFERS;
}

static const char *compare_states(const struct form *form)
{
    const char *difference = setup_compare(form, &native.state.context, &stubbed.state.context);
    if (difference)
        return difference;
    if (memcmp(native.state.data, stubbed.state.data, DATA_SIZE) != 0)
        return "memory differs";
    return machine_wrote_only_marked_bytes() ? NULL : "a write is not marked";
}

/* Returns false for an instruction that is emulated. */
static bool find_access(const struct instruction *instruction, struct access *access)
{
    context_install(&initial.context); /* for its mask registers */
    return code_access(instruction, &initial.context, access);
}

/* The first rounds keep an operand aligned, which some instructions need. */
static size_t choose_offset(const struct form *form, enum situation situation, unsigned round)
{
    if (situation >= ACROSS_SHARED_PAGES)
        return PAGE - 1 - setup_random() % max(form_operand_size(form) - 1, 1);
    return PAGE / 2 + (round < ROUNDS / 2 ? 0 : setup_random() % WIDEST);
}

static void share_and_mark(enum situation situation, size_t offset, size_t size)
{
    bool is_random =
        situation == PARTLY_MARKED || situation == REMEMBERED || situation >= ACROSS_SHARED_PAGES;
    size_t first = situation == INTO_SHARED_PAGE ? 1 : 0;
    size_t end = situation == NOT_SHARED ? 0 : situation == OUT_OF_SHARED_PAGE ? 1 : 2;
    for (size_t page = first; page < end; page++) {
        if (situation == FIRST_TOUCH_OF_PAGE || (is_random && setup_random() % 4 == 0)) {
            machine_share(page, false);
            continue;
        }
        machine_share(page, true);
        if (situation == FIRST_TOUCH_OF_BYTES)
            continue;
        /* A single gap in the marks is the hardest to notice. */
        size_t gap =
            is_random ? offset + setup_random() % (situation == REMEMBERED ? 2 * size : size) : 0;
        bool is_written = is_random ? setup_random() % 2 : situation != ALREADY_READ;
        for (size_t at = max(offset, page * PAGE); at < min(offset + size, (page + 1) * PAGE); at++)
            if (at != gap)
                machine_mark(at, is_written);
            else if (is_written && setup_random() % 2)
                machine_mark(at, false);
    }
}

/* Puts the marked bytes at `offset` in any of the memo's ranges, or in none. */
static void remember(struct instruction *instruction, const struct access *access, size_t offset)
{
    const uint8_t *marks = access->writes ? machine_written : machine_seen;
    uintptr_t data = (uintptr_t)machine_data,
              distance = (uintptr_t)machine_seen - SEEN_PLANE - data;
    size_t end = offset;
    while (marks[end] == MARKED)
        end++;
    for (int i = 0; i < SAMPLES_FOR_MEMO && !code_has_memo(instruction); i++)
        code_sample(instruction, SAMPLE_STUCK);
    if (!code_has_memo(instruction))
        return;
    code_forget();
    for (size_t decoys = setup_random() % 3; decoys; decoys--)
        code_remember(instruction, (struct stretch){{data + decoys * 2 * WIDEST,
                                                     data + (decoys * 2 + 1) * WIDEST},
                                                    distance});
    if (setup_random() % 4)
        code_remember(instruction, (struct stretch){{data + offset, data + end}, distance});
}

static void expect_marks(const struct access *access, enum situation situation)
{
    size_t start = access->address - (uintptr_t)machine_data;
    bool meets_shared_page = false;
    memcpy(expected_seen, machine_seen, DATA_SIZE);
    memcpy(expected_written, machine_written, DATA_SIZE);
    for (size_t i = 0; i < WIDEST; i++)
        meets_shared_page |=
            access->bytes >> i & 1 && situation != NOT_SHARED &&
            situation != (start + i < PAGE ? INTO_SHARED_PAGE : OUT_OF_SHARED_PAGE);
    for (size_t i = 0; meets_shared_page && i < WIDEST; i++) {
        if (!(access->bytes >> i & 1))
            continue;
        expected_seen[start + i] = MARKED;
        if (access->writes)
            expected_written[start + i] = MARKED;
    }
}

static bool has_expected_marks(void)
{
    bool same = !memcmp(expected_seen, machine_seen, DATA_SIZE);
    for (size_t at = 0; at < DATA_SIZE; at++)
        same &= (expected_written[at] == MARKED) == (machine_written[at] == MARKED);
    return same;
}

/* An emulated instruction marks at most its operands, once for each repetition. */
static bool has_few_marks(const struct form *form)
{
    size_t count = 0;
    for (size_t at = 0; at < DATA_SIZE; at++)
        count += machine_seen[at] != expected_seen[at];
    return count <= form_most_bytes(form, &initial.context);
}

/* Whether the stub has all that it needs to go ahead by itself. */
static bool needs_no_help(const struct form *form, const struct access *access,
                          enum situation situation)
{
    /* A short call has no room for a patch, and any call's push may meet a shared page. */
    if (form->transfers)
        return false;
    return situation == NOT_SHARED || situation == ALREADY_WRITTEN ||
           (situation == ALREADY_READ && !form->is_masked) ||
           (situation == FIRST_TOUCH_OF_BYTES && !form->is_masked && !access->reads);
}

static enum verdict compare_runs(const struct form *form, enum situation situation, unsigned round)
{
    size_t offset = choose_offset(form, situation, round);
    uintptr_t address = (uintptr_t)machine_data + offset;
    bool in_loop = round % 2;
    uintptr_t place = setup_aim(form, address, in_loop, &initial);
    if (!place)
        return CANNOT_RUN;
    struct instruction *instruction = code_fetch(place);
    if (!instruction)
        return DECLINED;
    machine_load(&initial);
    machine_run(&initial.context, &native);
    if (native.signal == SIGILL)
        return CANNOT_RUN;

    struct access access = {0};
    code_locate(&initial.context);
    if (!code_divert(instruction, &initial.context, address))
        return DECLINED;
    /* A hot stub is rebuilt with its loop, which shows what is dead. */
    if (in_loop)
        code_sample(instruction, SAMPLE_STUCK);
    if (situation == INTERRUPTED)
        code_interrupt();
    bool is_redirected = find_access(instruction, &access);
    machine_load(&initial);
    share_and_mark(situation, offset, form_operand_size(form));
    if (situation == REMEMBERED && is_redirected)
        remember(instruction, &access, offset);
    expect_marks(&access, situation);
    machine_run(&initial.context, &stubbed);

    if (native.signal != stubbed.signal)
        return differs(form, "the runs end differently");
    if (native.signal)
        return CANNOT_RUN;
    const char *difference = compare_states(form);
    if (difference)
        return differs(form, difference);
    if (is_redirected && !form->pushes ? !has_expected_marks() : !has_few_marks(form))
        return differs(form, "the marks are not those of its bytes");
    if (is_redirected && stubbed.helps && needs_no_help(form, &access, situation))
        return differs(form, "the stub asks for help that it does not need");
    if (situation == INTERRUPTED && !stubbed.helps)
        return differs(form, "the stub ignores an interruption");
    return AGREES;
}

/* Runs the instruction itself. Returns whether it faults, or -1 if it cannot reach `address`. */
static int faults_at(const struct form *form, uintptr_t address)
{
    if (!setup_aim(form, address, false, &initial))
        return -1;
    machine_load(&initial);
    machine_run(&initial.context, &native);
    return native.signal == SIGSEGV || native.signal == SIGBUS;
}

static enum verdict check_extent(const struct form *form)
{
    uintptr_t data = (uintptr_t)machine_data, middle = data + PAGE / 2;
    struct access access;
    if (!setup_aim(form, middle, false, &initial))
        return CANNOT_RUN;
    struct instruction *instruction = code_fetch(initial.context.pc);
    if (!instruction)
        return DECLINED;
    /* The run comes first: a processor that lacks the instruction may lack its mask registers. */
    if (form->transfers || faults_at(form, middle) || native.signal ||
        !find_access(instruction, &access) || !access.bytes)
        return CANNOT_RUN;
    if (access.address != middle)
        return differs(form, "its address is wrong");
    uintptr_t lowest = data - (size_t)__builtin_ctzll(access.bytes);
    uintptr_t highest = data + DATA_SIZE - WIDEST + (size_t)__builtin_clzll(access.bytes);
    bool needs_alignment = faults_at(form, middle + 1) == 1;
    if (!faults_at(form, lowest - 1) || !faults_at(form, highest + 1))
        return differs(form, "it touches fewer bytes than are marked");
    if ((!needs_alignment || lowest % WIDEST == 0) && faults_at(form, lowest) == 1)
        return differs(form, "it touches bytes before those that are marked");
    if ((!needs_alignment || highest % form_operand_size(form) == 0) &&
        faults_at(form, highest) == 1)
        return differs(form, "it touches bytes after those that are marked");
    if (faults_at(form, (uintptr_t)machine_read_only) == !access.writes)
        return differs(form, "a read is taken for a write, or a write for a read");
    return AGREES;
}

enum verdict trial_run(const struct form *form, enum situation situation)
{
    enum verdict best = CANNOT_RUN;
    for (unsigned round = 0; round < ROUNDS; round++) {
        setup_randomize(&initial);
        enum verdict verdict = situation == BESIDE_GUARD_PAGES
                                   ? check_extent(form)
                                   : compare_runs(form, situation, round);
        if (verdict == DIFFERS || verdict == DECLINED)
            return verdict;
        best = verdict == AGREES ? AGREES : best;
    }
    return best;
}
