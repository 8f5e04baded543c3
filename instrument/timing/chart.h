/*
 * chart.h - draws an SVG chart through gnuplot.
 */
#ifndef BOP_CHART_H
#define BOP_CHART_H

#include <stddef.h>

struct chart {
    enum { CHART_BARS, CHART_LINES } style;
    const char *title, *x_label, *y_label;
    const char *const *ticks;  /* names along the x axis; ends with NULL */
    const char *const *series; /* names in the legend; ends with NULL */
    const double *values;      /* tick by tick, one for each series; NAN leaves a gap */
};

/* Ends the command unless gnuplot is installed. */
void chart_require_gnuplot(void);

void chart_draw(const struct chart *chart, const char *path);

#endif
