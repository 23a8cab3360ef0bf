#!/bin/bash
# Installs, on Debian or Ubuntu, those packages for the demo, a gate in CI or the tests that are missing.
set -euo pipefail

packages=(gcc libc6-dev make cmake pkg-config zlib1g-dev libjansson-dev libhwloc-dev libpfm4-dev
    libdw-dev libiberty-dev valgrind)
case ${1:-} in
demo) ;;
ci) packages+=(git jq) ;;
quick) packages+=(libcriterion-dev jq) ;;
tests)
    packages+=(g++ clang clang-format clang-tidy shellcheck libcriterion-dev
        libclang-rt-dev libpapi-dev locales musl-tools cpio qemu-system-arm qemu-user
        libbenchmark-dev catch2 libjemalloc2 libmimalloc2.0 libtcmalloc-minimal4
        mpich libmpich-dev procps git dpkg-dev file mandoc patch python3-jsonschema python3-flake8
        jq python3-yaml cmark-gfm time
        chromium chromium-driver python3-selenium node-typescript eslint golang-go
        meson ninja-build xz-utils zstd libfdt-dev libglib2.0-dev libpixman-1-dev
        gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-i686-linux-gnu libc6-dev-i386-cross
        gcc-riscv64-linux-gnu libc6-dev-riscv64-cross gcc-s390x-linux-gnu libc6-dev-s390x-cross)
    # Many have Rust from rustup instead.
    { clippy-driver --version && rustfmt --version; } &>/dev/null || packages+=(rustc rust-clippy rustfmt)
    ;;
*)
    echo "usage: install.sh demo|ci|quick|tests" >&2
    exit 2
    ;;
esac

if ! command -v apt-get >/dev/null; then
    echo "There is no apt here; going on as if these were installed: ${packages[*]}" >&2
    exit 0
fi

# Ubuntu has a perf for each kernel instead, and the tests that compare with it skip without one.
if [ "$1" = tests ] && grep -q '^ID=debian' /etc/os-release; then
    packages+=(linux-perf)
fi

missing=()
for package in "${packages[@]}"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
