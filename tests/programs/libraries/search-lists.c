/* Strict C99, where `open` is the program's name to use. */
int open[64], closed[64], open_count;

int search(int start)
{
    open[open_count++] = start;
    closed[0] = open[0];
    return closed[0] + open_count;
}
