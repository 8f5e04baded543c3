/*
 * advice.c - every sentence about a cause.
 */
#include "advice.h"
#include "support/text.h"

#include <string.h>

static const char *describe(const struct object *object)
{
    if (object->name && object->owner)
        return text_format("%s, a %s of %s", object->name,
                           object->storage == STORAGE_LOCAL ? "local" : "static",
                           place_function_text(object->owner));
    switch (object->storage) {
    case STORAGE_STATIC:
        return object->name ? text_format("%s, a global or static", object->name)
                            : text_format("a global of %s", object->family);
    case STORAGE_LOCAL:
        return "a variable on the stack";
    case STORAGE_HEAP:
        return object->size ? text_format("the heap block of %zu bytes from %s", object->size,
                                          place_text(&object->allocated))
                            : "a heap block that an earlier instance allocated";
    case STORAGE_LIBRARY:
        return text_format("data inside %s", object->owner);
    default:
        return "thread-local, mapped or other unnamed memory";
    }
}

/* As in "rand(), called at sim.c:41,". */
static const char *describe_call(const struct place *place, const char *otherwise)
{
    const char *name = place->through ? place_function_text(place->through) : otherwise;
    if (!place->depth)
        return name;
    return text_format(place->through ? "%s, called at %s," : "%s at %s", name,
                       place_spot_text(place->spots));
}

/* The call into a library that uses the object, if that is its own, or a stream that it opened. */
static const struct place *find_hiding_call(const struct cause *cause)
{
    const struct object *object = &cause->object;
    bool is_hidden = object->storage == STORAGE_LIBRARY || object->storage == STORAGE_UNKNOWN ||
                     (object->storage == STORAGE_HEAP && object->allocated.through &&
                      strstr(object->allocated.through, "open"));
    const struct place *read = cause->reads.list;
    return is_hidden && cause->reads.count && read->through ? read : NULL;
}

static bool is_updated_in_place(const struct cause *cause)
{
    for (size_t i = 0; i < cause->reads.count; i++)
        for (size_t j = 0; j < cause->writes.count; j++)
            if (place_same_line(&cause->reads.list[i], &cause->writes.list[j]))
                return true;
    return false;
}

static const char *remedy_for_dependence(const struct cause *cause)
{
    if (cause->object.is_array && is_updated_in_place(cause))
        return "If it gathers results, gather them in an array declared inside the region, and "
               "add that in at the end of the region. If it is scratch space, clear it first.";
    if (cause->object.is_array)
        return "If it is scratch space, declare it inside the region or clear it first. "
               "Otherwise do what needs its contents before BeginPPR() or after EndPPR().";
    if (is_updated_in_place(cause))
        return "Move this update to the end of the region. If the instance needs the value, as "
               "with a counter or a seed, update it before BeginPPR() and use a copy. Work that "
               "needs the result of the instance before cannot overlap with it.";
    return "Work the value out before BeginPPR(), or read it only at the end of the region. If "
           "the old value does not matter, set it first.";
}

static struct advice advise_on_dependence(const struct cause *cause)
{
    const struct place *call = find_hiding_call(cause);
    if (!call)
        return (struct advice){
            "dependence",
            text_format("Instances read what earlier ones wrote to %s.", describe(&cause->object)),
            remedy_for_dependence(cause)};
    return (struct advice){
        "dependence", text_format("%s keeps hidden state.", describe_call(call, NULL)),
        strstr(call->through, "rand")
            ? "Draw the random number before BeginPPR(). If an instance needs many, draw a seed "
              "there for a generator declared inside the region."
            : "Make this call before BeginPPR() and use its result inside, or make it at the end "
              "of the region."};
}

static struct advice advise_on_stop(const struct cause *cause)
{
    const struct place *place = &cause->place;
    const char *move = cause->is_between ? "Move it out of the loop, or to the end of the region."
                                         : "Move it to the end of the region, or out of the loop.";
    switch (cause->kind) {
    case CAUSE_SYSTEM_CALL:
        return (struct advice){"system-call",
                               text_format("%s makes system call %d, which workers cannot pass.",
                                           describe_call(place, "The code"), (int)cause->detail),
                               move};
    case CAUSE_CLOCK:
        return (struct advice){
            "clock", text_format("%s reads a clock.", describe_call(place, "The code")),
            "Read it outside the region. If instances may overlap in time, use --overlap-clocks."};
    case CAUSE_INPUT:
        return (struct advice){
            "input",
            text_format("%s takes input that cannot be read ahead.",
                        describe_call(place, "The code")),
            "Supply it from a regular file or a pipe, or read all of it before the loop."};
    case CAUSE_ALLOCATION:
        return (struct advice){
            "allocation",
            text_format("%s asks for memory in a way that workers cannot follow.",
                        describe_call(place, "The code")),
            "Allocate the block once before the loop, or allocate and free it inside the region."};
    case CAUSE_ACCESS:
        return (struct advice){
            "access",
            text_format("%s touches memory that workers may not: shared, a device's, or unmapped.",
                        describe_call(place, "The code")),
            "Work on private memory, and copy the result out after the loop or at the end of the "
            "region."};
    default:
        return (struct advice){
            "instruction",
            text_format("%s runs an instruction that workers may not, such as rdtsc, or one that "
                        "traps.",
                        describe_call(place, "The code")),
            move};
    }
}

struct advice advice_for_cause(const struct cause *cause)
{
    static const struct advice fixed[CAUSE_KINDS] = {
        [CAUSE_SHORT_INSTANCES] = {"short-instances", "The instances are too short.",
                                   "Put the markers around an outer loop's body, or around a block "
                                   "of iterations, so that an instance takes 100 us or more."},
        [CAUSE_LITTLE_WORK] = {"little-work", "The region is over before workers can get going.",
                               "Mark a loop that runs for longer, or give the program more input."},
        [CAUSE_MEMORY] = {"memory",
                          "Instances touch too much memory for the work that they do with it.",
                          "Write less in each instance, or do more with each page. Memory that an "
                          "instance allocates and frees again is not copied."},
        [CAUSE_UNWATCHED_MEMORY] = {"kernel",
                                    "Every page that workers read must be compared, since this "
                                    "kernel does not tell which pages were written.",
                                    "Use Linux 6.7 or later, with userfaultfd allowed."},
        [CAUSE_CHANGED_PAGES] = {"changed-pages",
                                 "A large array or a mapping changed after workers had read it.",
                                 "Keep what the loop writes apart from the tables that it reads, "
                                 "and map memory before the loop."},
        [CAUSE_CALL_RESULT] = {"call-result",
                               "Input, or the result of a call, was not what workers had guessed.",
                               "Read input before BeginPPR(), and write output at the end of the "
                               "region."},
        [CAUSE_CONTROL] = {"control",
                           "Which instance comes next depends on what the one before it did.",
                           "Advance the loop outside the region, without using its results."},
        [CAUSE_BETWEEN] = {"between-instances",
                           "The code between instances takes long, and every worker repeats it.",
                           "Move that work into the region."},
    };
    if (fixed[cause->kind].kind)
        return fixed[cause->kind];
    if (cause->kind == CAUSE_DEPENDENCE)
        return advise_on_dependence(cause);
    if (cause->kind != CAUSE_STUBS)
        return advise_on_stop(cause);
    return (struct advice){
        "stubs",
        text_format("Workers check every access to %s, since it shares a page with data that "
                    "instances change.",
                    describe(&cause->neighbour)),
        cause->neighbour.storage == STORAGE_LIBRARY
            ? "Call that library less often in the region, or use a form of the call that keeps "
              "its state in a variable declared inside the region."
            : "Give it pages of its own with _Alignas(4096), or work on a copy declared inside the "
              "region."};
}

struct advice advice_for_obstacle(const char *why)
{
    static const struct {
        const char *sign, *kind, *remedy;
    } known[] = {
        {"threads", "threads", "Run the marked loop before the program starts its first thread."},
        {"no workers", "no-workers", "Allow it a second core, or ask for some with --workers."},
        {"sanitizer", "sanitizer", "Build it without -fsanitize, and run it by itself."},
        {"loaded after", "not-loaded", "Preload it, or link the program itself with it."},
        {"restricts", "limit",
         "Run the marked loop before the program sets limits, filters or watches."},
        {"to stop", "limit", "Give its action for SIGCHLD the flag SA_NOCLDSTOP."},
        {"stack is", "limit", "Raise the limit that ulimit -s sets."},
        {"overcommit", "limit", "Set vm.overcommit_memory to 0 or 1."},
        {"limit", "limit", "Lift the limits that ulimit -v, -d and -f set."},
        {"allocator", "limit",
         "Handle blocks with malloc(), free() and their standard relatives alone, or use the C "
         "library's allocator."},
        {"little memory", "limit", "Allow it more memory, or ask for fewer with --workers."},
        {"the program", "limit",
         "Run the marked loop before the program does that, or without it."},
        {"page size", "kernel", "Configure bop --with-page-size, as getconf PAGESIZE gives it."},
        {"SVE", "kernel", "Lower the default length of SVE vectors to 512 bits or less."},
        {"XSAVE", "kernel", "Use a processor, or a virtual machine, that has it."},
        {"", "kernel", "Use a recent Linux with /proc mounted and seccomp filters allowed."},
    };
    size_t i = 0;
    while (!strstr(why, known[i].sign))
        i++;
    return (struct advice){known[i].kind, text_format("No worker could start: %s.", why),
                           known[i].remedy};
}

struct advice advice_for_no_region(const char *why)
{
    if (why)
        return (struct advice){"not-loaded", text_format("The runtime was not loaded: %s.", why),
                               "Run an ordinary, dynamically linked build of the program."};
    return (struct advice){"no-marker", "The program reached no marker.",
                           "Put BeginPPR() and EndPPR() around the body of a loop that this input "
                           "runs, and build without -DBOP_DISABLE."};
}
