#!/bin/bash
# Prints the folder that holds the arm64 guest's kernel, busybox and libraries, after fetching them
# with apt if need be. Needs no root, and leaves the system's apt state alone.
#
#   GUEST_CACHE    where to keep them (~/.cache/pmc-guest)
#   GUEST_KERNEL   the kernel's meta-package (linux-image-cloud-arm64)
set -euo pipefail

kernel=${GUEST_KERNEL:-linux-image-cloud-arm64}
libraries=(libcriterion-dev libdw-dev libhwloc-dev libjansson-dev libpapi-dev libpfm4-dev zlib1g-dev)
cache=$(realpath -m "${GUEST_CACHE:-$HOME/.cache/pmc-guest}")
root=$cache/root-$(echo "$kernel ${libraries[*]}" | cksum | cut -d' ' -f1)

fetch() {
    local work=$1 image deb link
    local options=(-qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64
        -oDir::State::Lists="$work/lists" -oDir::State::status="$work/status"
        -oDir::Cache="$work/cache" -oDebug::NoLocking=1 -oAPT::Sandbox::User="$(id -un)")

    mkdir -p "$work"/{lists/partial,cache/archives/partial,root/usr/lib,root/usr/bin}
    : >"$work/status"
    apt-get "${options[@]}" update || true # a source may have no arm64 packages
    image=$(apt-cache "${options[@]}" depends "$kernel" | awk '/Depends: linux-image/ { print $2 }')
    if [ -z "$image" ]; then
        echo "guest-root: apt's sources have no arm64 package $kernel; see docs/testing.md" >&2
        exit 1
    fi
    apt-get "${options[@]}" install -y --download-only --no-install-recommends "${libraries[@]}"
    cd "$work/cache/archives"
    apt-get "${options[@]}" download "$image" busybox-static
    rm -f libc6-dev_* linux-libc-dev_* # the cross compiler has its own

    ln -s usr/lib usr/bin "$work/root"
    for deb in *.deb; do
        dpkg --fsys-tarfile "$deb" | tar -x -C "$work/root" --keep-directory-symlink \
            --no-same-owner --exclude='*/lib/modules' --exclude=./usr/share
    done
    find "$work/root" -lname '/*' | while read -r link; do
        ln -sfnr "$work/root$(readlink "$link")" "$link"
    done
    mv "$work"/root/boot/vmlinuz-* "$work/root/boot/vmlinuz"
    mv "$work/root" "$root"
}

mkdir -p "$cache"
exec 9>"$cache/lock"
flock 9
if [ ! -d "$root" ]; then
    echo "Fetching the arm64 guest into $cache" >&2
    work=$(mktemp -d -p "$cache")
    trap 'rm -rf "$work"' EXIT
    fetch "$work" >&2
fi
echo "$root"
