/*
 * chart.c - draws an SVG chart through gnuplot.
 */
#include "chart.h"
#include "support/paths.h"
#include "support/scratch.h"
#include "support/text.h"
#include "trial.h"

#include <math.h>

/* Okabe and Ito's palette, which colour-blind readers can tell apart. */
static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                      "#56b4e9", "#d55e00", "#999999"};

void chart_require_gnuplot(void)
{
    if (!path_of_program("gnuplot"))
        die(EXIT_FAILURE, "charts need gnuplot; install the Debian package gnuplot-nox");
}

/* Gnuplot expands nothing between single quotes, and reads a doubled one as itself. */
static void put_string(FILE *script, const char *before, const char *text)
{
    fprintf(script, "%s'", before);
    for (const char *at = text_printable(text ? text : ""); *at; at++) {
        if (*at == '\'')
            fputc('\'', script);
        fputc(*at, script);
    }
    fputc('\'', script);
}

static size_t length_of(const char *const *names)
{
    size_t length = 0;
    while (names[length])
        length++;
    return length;
}

static void put_axes(FILE *script, const struct chart *chart)
{
    fputs("set encoding utf8\n"
          "set terminal svg size 760,420 font 'sans-serif,13' noenhanced background 'white'\n"
          "set border 3\nset tics nomirror\nset grid ytics\nset key below\n"
          "set style histogram clustered gap 1\nset style fill solid noborder\n"
          "set yrange [0:*]\n",
          script);
    fprintf(script, "set xrange [-0.6:%zu - 0.4]", length_of(chart->ticks));
    put_string(script, "\nset title ", chart->title);
    put_string(script, "\nset xlabel ", chart->x_label);
    put_string(script, "\nset ylabel ", chart->y_label);
    for (size_t tick = 0; chart->ticks[tick]; tick++) {
        put_string(script, tick ? ", " : "\nset xtics (", chart->ticks[tick]);
        fprintf(script, " %zu", tick);
    }
    fputs(")\n", script);
}

static void put_plot(FILE *script, const struct chart *chart)
{
    size_t series_count = length_of(chart->series);
    fputs("$values << END\n", script);
    for (size_t tick = 0; chart->ticks[tick]; tick++) {
        for (size_t i = 0; i < series_count; i++) {
            double value = chart->values[tick * series_count + i];
            fprintf(script, "%s ", isfinite(value) ? text_format("%g", value) : "NaN");
        }
        fputc('\n', script);
    }
    fputs("END\n", script);

    const char *style = chart->style == CHART_BARS ? "histograms" : "linespoints lw 2 pt 7 ps 0.7";
    for (size_t i = 0; i < series_count; i++) {
        fprintf(script, "%s $values using %zu with %s lc rgb '%s'", i ? "," : "plot", i + 1, style,
                colours[i % COUNT_OF(colours)]);
        put_string(script, " title ", chart->series[i]);
    }
    fputc('\n', script);
}

void chart_draw(const struct chart *chart, const char *path)
{
    const char *script_path = scratch_path("chart.gp");
    FILE *script = scratch_create(script_path);
    put_axes(script, chart);
    put_plot(script, chart);
    scratch_close(script, script_path);

    struct trial trial = {.out_path = path, .err_path = scratch_path("chart.err")};
    trial_run(&(struct invocation){.argv = WORDS("gnuplot"), .input = script_path}, &trial);
    if (trial.status != 0)
        die(EXIT_FAILURE, "gnuplot could not draw %s", path);
}
