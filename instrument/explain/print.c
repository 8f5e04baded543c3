/*
 * print.c - the findings as text.
 */
#include "findings.h"
#include "support/text.h"
#include "timing/report.h"

#include <math.h>
#include <string.h>
#include <sys/wait.h>

enum { WIDTH = 80 };

static const char *text_at(const json_t *object, const char *key)
{
    return text_printable(json_string_value(json_object_get(object, key)));
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const char *time_text(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds < 1 && unit + 1 < COUNT_OF(units); unit++)
        seconds *= 1000;
    return text_format("%.*f %s", seconds < 10 ? 1 : 0, seconds, units[unit]);
}

static const char *time_at(const json_t *object, const char *key)
{
    return time_text(number_at(object, key));
}

/* Breaks lines between words, and indents the later ones as far as `lead` is long. */
static void print_paragraph(FILE *out, const char *lead, const char *colour, const char *text)
{
    int indent = (int)strlen(lead);
    for (; *text; lead = "") {
        size_t length = strcspn(text, " ");
        for (size_t next; text[length]; length = next) {
            next = length + 1 + strcspn(text + length + 1, " ");
            if (indent + next > WIDTH)
                break;
        }
        fprintf(out, "%*s%s\n", indent, lead,
                text_paint(out, colour, text_format("%.*s", (int)length, text)));
        text += length + (text[length] == ' ');
    }
}

static void print_places(FILE *out, const char *lead, const json_t *places)
{
    for (size_t i = 0; i < json_array_size(places); i++)
        print_paragraph(out, lead, NULL, text_at(json_array_get(places, i), "text"));
}

static void print_cause(FILE *out, size_t rank, const json_t *cause)
{
    fputc('\n', out);
    print_paragraph(out, text_format("  %zu. ", rank), YELLOW, text_at(cause, "problem"));
    if (json_object_get(cause, "lost_seconds"))
        fprintf(out, "     cost     about %s\n", time_at(cause, "lost_seconds"));
    print_places(out, "     read     ", json_object_get(cause, "reads"));
    print_places(out, "     written  ", json_object_get(cause, "writes"));
    print_places(out, "     where    ", json_object_get(cause, "places"));
    print_paragraph(out, "     remedy   ", GREEN, text_at(cause, "remedy"));
}

static void print_causes(FILE *out, const json_t *causes)
{
    for (size_t i = 0; i < json_array_size(causes); i++)
        print_cause(out, i + 1, json_array_get(causes, i));
}

static void print_region(FILE *out, const json_t *region, bool has_obstacle)
{
    const char *title =
        text_format("Region at %s:%.0f", text_at(region, "file"), number_at(region, "line"));
    double saved = number_at(region, "saved_seconds");
    fprintf(out, "\n%s\n", text_paint(out, BOLD, title));
    fprintf(out, "  instances  %.0f, of %s each: %s of work\n", number_at(region, "instances"),
            time_at(region, "instance_seconds"), time_at(region, "work_seconds"));
    fprintf(out, "  adopted    %.0f%% of that work\n", 100 * number_at(region, "adopted"));
    fprintf(out, "  time       %s %s, for %s of CPU\n", time_text(fabs(saved)),
            saved < 0 ? "lost" : "saved", time_at(region, "cpu_seconds"));
    const json_t *causes = json_object_get(region, "causes");
    if (!json_array_size(causes) && !has_obstacle)
        fputs("  No cause of lost work stands out.\n", out);
    print_causes(out, causes);
}

void findings_print(const json_t *findings, FILE *out)
{
    int status = W_EXITCODE((int)number_at(findings, "status"), (int)number_at(findings, "signal"));
    const json_t *program = json_array_get(json_object_get(findings, "command"), 0);
    fprintf(out, "%s ended with %s after %s, and used %s of CPU.\n",
            text_paint(out, BOLD, text_printable(json_string_value(program))),
            report_status(status), time_at(findings, "seconds"), time_at(findings, "cpu_seconds"));
    const json_t *obstacles = json_object_get(findings, "obstacles");
    print_causes(out, obstacles);
    const json_t *regions = json_object_get(findings, "regions");
    for (size_t i = 0; i < json_array_size(regions); i++)
        print_region(out, json_array_get(regions, i), json_array_size(obstacles));
    const json_t *notes = json_object_get(findings, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        fputc('\n', out);
        print_paragraph(out, "", NULL, json_string_value(json_array_get(notes, i)));
    }
}
