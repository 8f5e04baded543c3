#include <stdlib.h>
static void (*destroy)(void *);
void boxes_start(void (*own)(void *))
{
    destroy = own ? own : free;
}
void *box_new(void)
{
    return malloc(40);
}
void box_delete(void *box)
{
    destroy(box);
}
