# Settings for the whole build. Each part adds its own targets in a local.am.

ACLOCAL_AMFLAGS = -I build-aux/m4
AM_MAKEFLAGS = --no-print-directory
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/runtime -I$(srcdir)/instrument
AM_CFLAGS = -std=gnu11 -fvisibility=hidden $(WARN_CFLAGS)

bopincludedir = $(includedir)/bop
include_HEADERS = include/bop.h
bopinclude_HEADERS = include/bop/policy.h

bin_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
noinst_PROGRAMS =
pkglibexec_PROGRAMS =
dist_pkgdata_DATA =
dist_man_MANS =
check_LTLIBRARIES =
check_PROGRAMS = $(UNIT_TESTS)
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy docs scripts $(wildcard $(srcdir)/*.md)

# CMocka programs. `make check` runs these and every tests/test_*.py.
UNIT_TESTS =

# Shared by the library and the command.
noinst_LTLIBRARIES += libsettings.la
libsettings_la_SOURCES = runtime/cores.c runtime/cores.h runtime/settings.c runtime/settings.h

include instrument/local.am
include runtime/local.am
include runtime/policy/local.am
include benchmarks/grain/local.am
include benchmarks/gzip/local.am
include benchmarks/parser/local.am
include benchmarks/reduction/local.am
include benchmarks/scan/local.am
include packaging/local.am
include tests/local.am
