/* One of two libraries that differ only in their code. */
int version(void);

int version(void)
{
    return 2;
}
