AC_PREREQ([2.69])
AC_INIT([bop], [0.1.0])
AC_CONFIG_SRCDIR([include/bop.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux/m4])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

m4_ifndef([LT_INIT], [m4_fatal([libtool is missing; install the Debian package libtool])])
m4_ifndef([PKG_CHECK_MODULES],
    [m4_fatal([pkg-config is missing; install the Debian package pkg-config])])

dnl BOP_MISSING(WHAT, DEBIAN-PACKAGE) saves the error for the end, so one run names them all.
AC_DEFUN([BOP_MISSING], [missing="$missing${missing:+, }$1" missing_packages="$missing_packages $2"])
missing= missing_packages=

: "${AR_FLAGS=cr}"
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AS
LT_INIT([disable-static])
AC_SUBST([AR_FLAGS])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [BOP_MISSING([pkg-config], [pkg-config])])
PKG_INSTALLDIR
AM_PATH_PYTHON([3.9], [], [:])

AS_CASE([$host], [x86_64-*-linux-gnu], [backend=x86_64],
    [aarch64-*-linux-gnu], [backend=aarch64], [backend=none])
AC_SUBST([BACKEND], [$backend])
AS_IF([test "$backend" = none], [AC_DEFINE([BOP_NO_BACKEND], [1], [Nothing is speculated.])])
AM_CONDITIONAL([HAVE_BACKEND], [test "$backend" != none])
AM_CONDITIONAL([ARCH_X86_64], [test "$backend" = x86_64])
AM_CONDITIONAL([ARCH_AARCH64], [test "$backend" = aarch64])

dnl An AArch64 kernel may have any of three page sizes. On another, programs run sequentially.
dnl The largest has never been tested, so it has to be asked for.
AC_ARG_WITH([page-size],
    [AS_HELP_STRING([--with-page-size=BYTES],
        [for AArch64: 4096, 16384 or 65536 @<:@16384 if this machine has that, else 4096@:>@])],
    [PAGE_BYTES=$withval],
    [AS_IF([test "$cross_compiling:`getconf PAGESIZE`" = no:16384],
        [PAGE_BYTES=16384], [PAGE_BYTES=4096])])
AS_CASE([$backend:$PAGE_BYTES], [*:4096 | *:16384 | *:65536], [],
    [aarch64:*], [AC_MSG_ERROR([the page size must be 4096, 16384 or 65536, not $PAGE_BYTES])])
AC_DEFINE_UNQUOTED([BOP_PAGE_SIZE], [$PAGE_BYTES], [The page size on AArch64.])

dnl Warnings

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARN_CFLAGS=
user_cflags=$CFLAGS
for flag in -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
    -Wundef -Wwrite-strings -Wimplicit-fallthrough -Wduplicated-cond -Wlogical-op; do
    AC_MSG_CHECKING([whether $CC accepts $flag])
    CFLAGS="$user_cflags -Werror $flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern int probe;]])],
        [WARN_CFLAGS="$WARN_CFLAGS $flag"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
done
CFLAGS=$user_cflags
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

dnl Required libraries

dnl Debian's Zydis has no pkg-config file.
AS_IF([test "$backend" = x86_64], [
    AC_CHECK_HEADER([Zydis/Zydis.h],
        [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull], [ZYDIS_LIBS=-lZydis])])
    AS_IF([test -z "$ZYDIS_LIBS"], [BOP_MISSING([Zydis 4], [libzydis-dev])])
])
AC_SUBST([ZYDIS_LIBS])
PKG_CHECK_MODULES([ZLIB], [zlib], [], [BOP_MISSING([zlib], [zlib1g-dev])])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11], [], [BOP_MISSING([Jansson], [libjansson-dev])])
PKG_CHECK_MODULES([LIBDW], [libdw >= 0.188], [], [BOP_MISSING([libdw 0.188], [libdw-dev])])
AC_CHECK_LIB([stdc++], [__cxa_demangle], [AC_SUBST([DEMANGLE_LIBS], [-lstdc++])],
    [BOP_MISSING([libstdc++], [g++])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [BOP_MISSING([CMocka], [libcmocka-dev])])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([cannot find $missing. On Debian or Ubuntu:
    apt-get install$missing_packages])])

dnl Optional libraries

PKG_CHECK_MODULES([LINK_GRAMMAR], [link-grammar], [have_link_grammar=yes],
    [have_link_grammar="no (liblink-grammar-dev, link-grammar-dictionaries-en)"])
AM_CONDITIONAL([HAVE_LINK_GRAMMAR], [test "$have_link_grammar" = yes])

PKG_CHECK_MODULES([GMP], [gmp], [have_gmp=yes], [have_gmp="no (libgmp-dev)"])
AM_CONDITIONAL([HAVE_GMP], [test "$have_gmp" = yes])

AC_OPENMP
AS_IF([test -n "$OPENMP_CFLAGS"], [have_openmp=yes], [have_openmp="no (libomp-dev for clang)"])
AM_CONDITIONAL([HAVE_OPENMP], [test "$have_openmp" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([$PACKAGE_STRING
    prefix:                  $prefix
    speculation back end:    $backend
    link-grammar benchmark:  $have_link_grammar
    OpenMP in benchmarks:    $have_openmp
    tests against GMP:       $have_gmp])
