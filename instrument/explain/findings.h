/*
 * findings.h - the report of bop explain. The text is made from the JSON, so both say the same.
 */
#ifndef BOP_EXPLAIN_FINDINGS_H
#define BOP_EXPLAIN_FINDINGS_H

#include "log/log.h"
#include "support/supervise.h"

#include <jansson.h>

json_t *findings_json(char **program, struct ending ending, const struct log *log);
void findings_print(const json_t *findings, FILE *out);

#endif
