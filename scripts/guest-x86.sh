#!/bin/bash
# Prints the folder that holds the x86-64 guest: a QEMU with tools/x86-pmu added, its firmware,
# busybox and a kernel. Whatever is missing is first fetched or built.
#
#   GUEST_KERNEL   the kernel's meta-package (linux-image-amd64); may end in /bookworm-backports
set -euo pipefail
source "$(dirname "$0")/guest-packages.sh"

suite=bookworm # add-pmu.sh is for its QEMU 7.2
pmu=$(realpath "$(dirname "$0")/../tools/x86-pmu")
kernel=${GUEST_KERNEL:-linux-image-amd64}
qemu=$cache/qemu-$(cat "$pmu"/{pmu.c,pmu.h,add-pmu.sh} | cksum | cut -d' ' -f1)
root=$cache/${kernel//\//-}

# The system's own Debian archive, with its sources too.
use_debian_archive() {
    local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]' archive

    # shellcheck disable=SC2016 # the format is apt's
    archive=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
        awk -v suite=$suite '$1 == suite && $2 == "main" && !found++ { print $3 }')
    [ -n "$archive" ] || fail "apt's sources do not have Debian $suite"
    {
        echo "deb $key $archive $suite main"
        [ -x "$qemu" ] || echo "deb-src $key $archive $suite main"
        [[ $kernel != */* ]] || echo "deb $key $archive ${kernel#*/} main"
    } >"$work/sources.list"
    apt_options+=(-oDir::Etc::SourceList="$work/sources.list" -oDir::Etc::SourceParts=/dev/null)
    apt-get "${apt_options[@]}" update
}

build_qemu() (
    cd "$work"
    apt-get "${apt_options[@]}" source "qemu/$suite" >source.log
    cd qemu-*/
    "$pmu/add-pmu.sh"
    printf 'CONFIG_%s=y\n' I440FX HPET >configs/devices/x86_64-softmmu/guest.mak
    mkdir build
    cd build
    if ! {
        ../configure --target-list=x86_64-softmmu --without-default-features --enable-tcg \
            --without-default-devices --with-devices-x86_64=guest --enable-fdt=system \
            --with-git-submodules=ignore --disable-install-blobs --disable-debug-info \
            --disable-qom-cast-debug --disable-werror &&
            sed -i 's/ -O2 / -O1 /' build.ninja && # configure has no option for it
            ninja qemu-system-x86_64
    } >log 2>&1; then
        tail -n 30 log
        fail "QEMU did not build"
    fi
    strip qemu-system-x86_64
    mv qemu-system-x86_64 "$qemu"
)

# Unpacking is half of an emulated boot, so it is done here, and QEMU boots the ELF file by PVH.
unpack_kernel() {
    local sectors offset length
    sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$1")
    read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1")
    dd if="$1" of=payload iflag=skip_bytes,count_bytes status=none \
        skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4))
    if [ "$(od -An -tx1 -N1 payload)" = " fd" ]; then xz -dc payload; else zstd -dc payload; fi
}

fetch_root() (
    mkdir "$work/debs" "$work/root"
    cd "$work/debs"
    download_kernel "$kernel"
    apt-get "${apt_options[@]}" download seabios qemu-system-data
    for deb in *.deb; do
        dpkg --fsys-tarfile "$deb" | tar -x --no-same-owner --exclude='*/lib/modules'
    done
    unpack_kernel boot/vmlinuz-* >../root/vmlinux
    cp "$(find . -type f -path '*/bin/busybox')" usr/share/seabios/bios-256k.bin \
        usr/share/qemu/{kvmvapic,pvh}.bin ../root/
    mv ../root "$root"
)

[ "$(uname -m)" = x86_64 ] || fail "this guest runs the host's own libraries, so it needs x86-64"
lock_cache x86
if [ ! -x "$qemu" ] || [ ! -d "$root" ]; then
    echo "Making the x86-64 guest in $cache; building QEMU takes some minutes" >&2
    start_apt amd64
    use_debian_archive >&2
    [ -d "$root" ] || fetch_root >&2
    [ -x "$qemu" ] || build_qemu >&2
fi
[ "$root/qemu" -ef "$qemu" ] || ln -sf "../${qemu##*/}" "$root/qemu"
echo "$root"
