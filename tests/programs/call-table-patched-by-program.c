/*
 * A call that the program has redirected, as mocking libraries do, must stay redirected.
 * libs: -Wl,-z,lazy
 */
#include <link.h>
#include <string.h>

#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t out[N];

static int mock(void)
{
    return 4;
}

static void redirect(const char *name, void *to)
{
    uintptr_t tags[DT_NUM] = {0};
    for (ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag; entry++)
        if (entry->d_tag < DT_NUM)
            tags[entry->d_tag] = entry->d_un.d_ptr;
    const ElfW(Rela) *calls = (void *)tags[DT_JMPREL];
    const ElfW(Sym) *symbols = (void *)tags[DT_SYMTAB];
    for (size_t i = 0; i < tags[DT_PLTRELSZ] / sizeof *calls; i++)
        if (!strcmp((char *)tags[DT_STRTAB] + symbols[ELF64_R_SYM(calls[i].r_info)].st_name, name))
            *(void **)(_r_debug.r_map->l_addr + calls[i].r_offset) = to;
}

int main(void)
{
    redirect("rand", mock);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 2000);
        EndPPR();
    }
    printf("rand %d\n", rand());
    show("out", out, N);
    return 0;
}
