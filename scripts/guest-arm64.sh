#!/bin/bash
# Prints the folder that holds the arm64 guest's kernel, busybox and libraries, after fetching them
# if need be.
#
#   GUEST_KERNEL   the kernel's meta-package (linux-image-cloud-arm64)
set -euo pipefail
source "$(dirname "$0")/guest-packages.sh"

kernel=${GUEST_KERNEL:-linux-image-cloud-arm64}
libraries=(libcriterion-dev libdw-dev libhwloc-dev libiberty-dev libjansson-dev libpapi-dev libpfm4-dev zlib1g-dev)
root=$cache/root-$(echo "$kernel ${libraries[*]}" | cksum | cut -d' ' -f1)

fetch() {
    local deb link

    mkdir -p "$work"/root/usr/{lib,bin}
    apt-get "${apt_options[@]}" update || true # a source may have no arm64 packages
    cd "$work/cache/archives"
    download_kernel "$kernel"
    apt-get "${apt_options[@]}" install -y --download-only --no-install-recommends "${libraries[@]}"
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

lock_cache arm64
if [ ! -d "$root" ]; then
    echo "Fetching the arm64 guest into $cache" >&2
    start_apt arm64
    fetch >&2
fi
echo "$root"
