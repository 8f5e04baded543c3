/*
 * transfer.c - the runtime's own reads and writes of the program's memory, tracked like any other.
 */
#include <string.h>

#include "access.h"
#include "bytes.h"
#include "stack.h"
#include "touch.h"
#include "unwritten.h"

/* Makes one page ready for the runtime's own access, and returns where its bytes are. */
static unsigned char *prepare(uintptr_t address, size_t size, size_t remaining, bool is_write)
{
    uintptr_t start = round_down(address, PAGE);
    const struct mapping *mapping = map_find(address);
    if (mapping->kind == MAPPING_TRUSTED)
        code_reveal(address);
    if (mapping->kind == MAPPING_TRUSTED || stack_grow(address))
        return (unsigned char *)address;
    const struct page *page = page_at(start);
    if (is_write && page->marks_phase)
        worker_meet_phase();
    if (page->state == PAGE_CLOSED && (is_write || !unwritten_is_open(start))) {
        struct range whole = touch_run_from(start, PAGE, remaining / PAGE, mapping, is_write);
        if (is_write ? size < PAGE
                     : page->suspects || (size < PAGE && mapping->is_writable && !page->is_stable))
            page_share(start);
        else if (is_write)
            pages_open_to_write(whole, true);
        else if (!unwritten_open(start))
            pages_open_to_read(whole);
    } else if (page->state == PAGE_READABLE && is_write) {
        pages_open_to_write((struct range){start, start + PAGE}, false);
    }
    if (page->state != PAGE_SHARED)
        return (unsigned char *)address;
    page_activate(start);
    (is_write ? bytes_mark_written : bytes_mark_read)(address, size);
    return page_alias(address);
}

static bool all_permitted(uintptr_t address, size_t size, bool is_write)
{
    for (uintptr_t end = address + size; address != end;) {
        const struct mapping *mapping = end > address ? touch_mapping(address, is_write) : NULL;
        if (!mapping)
            return false;
        address = min(end, mapping->range.end);
    }
    return true;
}

/* Copies between the program's memory and `buffer`. Without a buffer, writes zeros. */
static bool transfer(uintptr_t address, unsigned char *buffer, size_t size, bool is_write)
{
    if (!all_permitted(address, size, is_write))
        return false;
    for (size_t done = 0, part; done < size; done += part) {
        part = min(size - done, PAGE - (address + done) % PAGE);
        unsigned char *bytes = prepare(address + done, part, size - done, is_write);
        if (!buffer)
            memset(bytes, 0, part);
        else
            memcpy(is_write ? bytes : buffer + done, is_write ? buffer + done : bytes, part);
    }
    for (uintptr_t at = round_up(address, PAGE); is_write && at + PAGE <= address + size;
         at += PAGE)
        touch_release_if_overwritten(at);
    return true;
}

bool access_read(void *to, uintptr_t from, size_t size)
{
    return transfer(from, to, size, false);
}

bool access_write(uintptr_t to, const void *from, size_t size)
{
    return transfer(to, (unsigned char *)from, size, true);
}

bool access_write_input(uintptr_t to, const void *from, size_t size)
{
    if (!access_write(to, from, size))
        return false;
    for (uintptr_t at = round_down(to, PAGE); size && at < to + size; at += PAGE)
        page_at(at)->holds_input = true;
    return true;
}

bool access_zero(uintptr_t to, size_t size)
{
    return transfer(to, NULL, size, true);
}

bool access_copy(uintptr_t to, uintptr_t from, size_t size)
{
    static unsigned char buffer[4 * PAGE];
    if (!all_permitted(from, size, false) || !all_permitted(to, size, true))
        return false;
    for (size_t done = 0, part; done < size; done += part) {
        part = min(size - done, sizeof buffer - (to + done) % PAGE);
        access_read(buffer, from + done, part);
        access_write(to + done, buffer, part);
    }
    return true;
}

bool access_read_string(char *to, uintptr_t from, size_t size)
{
    for (size_t i = 0; i < size && access_read(to + i, from + i, 1); i++)
        if (!to[i])
            return true;
    return false;
}
