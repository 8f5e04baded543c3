/* request.h - the command line. */
#ifndef SCAN_REQUEST_H
#define SCAN_REQUEST_H

#include "workload.h"

struct request {
    const struct workload *workload;
    const char *file; /* null to generate the input */
    size_t size;
    enum method method;
    size_t repeats;
    bool digest;
    bool time;
    struct settings settings;
};

/* Ends the program after --help, and with one line on a mistake. */
struct request request_parse(int argc, char **argv);

#endif
