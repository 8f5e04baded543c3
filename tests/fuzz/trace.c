/* Any file is refused as a trace, or gives nothing but outcomes. */
#include "replay/trace.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct trace trace;
    if (!trace_read(file_holding(data, size), &trace))
        return 0;
    assert(trace.length > 0 && trace.length <= size);
    assert(strspn(trace.outcomes, "01") == trace.length && !trace.outcomes[trace.length]);
    free(trace.outcomes);
    return 0;
}
