/* A C++ library for C programs, which throws and catches inside itself. */
#include <stdexcept>
#include <string>

static __attribute__((noinline)) void check(unsigned long value)
{
    if (value % 3 == 0)
        throw std::runtime_error("refused " + std::to_string(value));
}

extern "C" unsigned long complaint_length(unsigned long value)
{
    try {
        check(value);
        return 0;
    } catch (const std::exception &error) {
        return std::string(error.what()).size();
    }
}
