/* open() fails with EFAULT, as Linux documents, if the path cannot be read.
 * adoption: none (there are no markers)
 * chaos: none (likewise)
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

int main(void)
{
    char *path = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int fd = open(path, O_RDONLY);
    printf("%d %d\n", fd, errno == EFAULT);
    return 0;
}
