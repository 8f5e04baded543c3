/* A registered conversion may take more than 16 bytes of arguments from the stack. */
#include <printf.h>

#include <bop.h>

#include "work.h"

#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wformat-extra-args"

struct vector {
    double x, y, z, w;
};
static int vector_type;

static void fetch(void *to, va_list *list)
{
    *(struct vector *)to = va_arg(*list, struct vector);
}

static int describe(const struct printf_info *info, size_t n, int *types, int *sizes)
{
    (void)info;
    if (n) {
        types[0] = vector_type;
        sizes[0] = sizeof(struct vector);
    }
    return 1;
}

static int print(FILE *to, const struct printf_info *info, const void *const *arguments)
{
    const struct vector *v = *(const struct vector *const *)arguments[0];
    (void)info;
    return fprintf(to, "(%g %g %g %g)", v->x, v->y, v->z, v->w);
}

int main(void)
{
    vector_type = register_printf_type(fetch);
    REQUIRE(register_printf_specifier('V', print, describe) == 0);
    for (int i = 0; i < 40; i++) {
        BeginPPR();
        double h = work(i, 2000) % 1000;
        printf("%V\n", (struct vector){h, h + 1, h + 2, h + 3});
        EndPPR();
    }
    return 0;
}
