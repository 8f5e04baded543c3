/* A loop whose instances use every form of new, and delete some of the objects themselves. */
#ifndef BOP_TESTS_NEW_AND_DELETE_H
#define BOP_TESTS_NEW_AND_DELETE_H

#include <memory>
#include <new>
#include <vector>

#include <bop.h>

#include "work.h"

struct alignas(128) Aligned {
    uint64_t value;
};

struct Objects {
    std::unique_ptr<uint64_t> plain{new uint64_t()}, nothrow{new (std::nothrow) uint64_t()};
    std::unique_ptr<uint64_t[]> array{new uint64_t[100]()};
    std::unique_ptr<Aligned> aligned{new Aligned()};
    std::vector<uint64_t> growing;
};

static inline void new_and_delete()
{
    static Objects *kept[100];
    for (uint64_t i = 0; i < 100; i++) {
        BeginPPR();
        delete static_cast<Objects *>(opaque(new Objects));
        auto *objects = new Objects;
        REQUIRE(reinterpret_cast<uintptr_t>(opaque(objects->aligned.get())) % 128 == 0);
        for (uint64_t k = 0; k < 100; k++)
            objects->growing.push_back(work(i + k, 10));
        *objects->plain = *objects->nothrow = objects->array[i] = objects->aligned->value = i;
        kept[i] = objects;
        EndPPR();
    }
    for (Objects *objects : kept) {
        uint64_t sum = *objects->plain + *objects->nothrow + objects->aligned->value +
                       checksum(objects->array.get(), 800) + checksum(objects->growing.data(), 800);
        show("sum", &sum, 1);
        delete objects;
    }
}

#endif
