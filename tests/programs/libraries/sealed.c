#define _GNU_SOURCE
#include <sys/mman.h>
#include <sys/wait.h>
void store_sealed(int *word, int value)
{
    void *page = (void *)((unsigned long)word & -4096UL);
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
    *word = value;
    mprotect(page, 4096, PROT_READ);
}
