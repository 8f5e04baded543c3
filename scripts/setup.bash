# shellcheck shell=bash
# What demo, check and CI share: the Debian packages, and a build in build/ or $BUILD.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m -- "${BUILD:-$root/build}")

packages_for() {
    case $1 in
    build)
        echo autoconf automake libtool make pkg-config gcc g++ libc6-dev \
            libzydis-dev zlib1g-dev libjansson-dev libdw-dev libcmocka-dev pigz
        ;;
    tests)
        echo python3 clang cmake gnuplot-nox libgmp-dev gdb git strace valgrind \
            libjemalloc2 libmimalloc-dev libtcmalloc-minimal4 \
            liblink-grammar-dev link-grammar-dictionaries-en
        ;;
    fuzz) echo clang libclang-rt-dev ;;
    cross) echo gcc-aarch64-linux-gnu g++-aarch64-linux-gnu ;;
    emulation) echo python3 clang cpio qemu-system-arm ;;
    lint) echo clang-format clang-tidy libomp-dev mypy shellcheck libc6-dev-arm64-cross ;;
    esac
}

# Installs whatever is missing for the purposes named: build, tests, fuzz, cross, emulation, lint.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed; configure names what is missing."
        return
    fi
    local purpose package missing=() as_root=()
    for purpose in "$@"; do
        for package in $(packages_for "$purpose"); do
            [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
                missing+=("$package")
        done
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    if [ "$(id -u)" -ne 0 ]; then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install --no-install-recommends "${missing[@]}"
}

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$build/setup.log" 2>&1 || {
        cat "$build/setup.log" >&2
        exit 1
    }
}

# Passes its arguments to configure. Sets $tree to the build tree.
build_project() {
    tree=$build
    mkdir -p "$build"
    # Automake allows no second build beside one in the source tree.
    [ ! -e "$root/config.status" ] || tree=$root
    echo "Building in $tree"
    (
        cd "$tree" || exit
        quietly autoreconf --install "$root"
        # Configure refuses a path with a space in it, and a relative one avoids most.
        quietly "$(realpath --relative-to=. "$root")/configure" "$@"
        quietly make -j"$(nproc)"
    )
}
