/* Output through std::cout and std::cerr before an instance's work keeps its order, and the work
 * runs in parallel.
 *
 * adoption: 30% */
#include <iomanip>
#include <iostream>

#include <bop.h>

#include "work.h"

enum { N = 100 };

int main()
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        std::cout << "item " << std::setw(4) << i << ' ' << i / 8.0 << std::endl;
        std::cerr << "working\n";
        std::cout << work(i, 1000) << '\n';
        EndPPR();
    }
    return 0;
}
