#!/bin/bash
# Runs an arm64 program under a real Linux kernel in QEMU, whose emulated PMU counts instructions
# exactly.
#
#   run-guest.sh PROGRAM [ARGUMENT...]
#
# Prints the program's stdout and stderr together, and exits with its status; 124 means a time-out,
# and 125 that the guest could not run. The program's libraries, the files that its arguments name,
# and the PMC_ variables go with it.
#
#   GUEST_USER          nobody or root (nobody)
#   GUEST_USER_ACCESS   kernel.perf_user_access (1)
#   GUEST_PARANOID      kernel.perf_event_paranoid (2)
#   GUEST_CPU           QEMU's -cpu (cortex-a57)
#   GUEST_TIMEOUT       in seconds (300)
set -Eeuo pipefail
trap 'exit 125' ERR

fail() {
    echo "run-guest: $*" >&2
    exit 125
}

quote() {
    printf " '%s'" "${1//\'/\'\\\'\'}"
}

copy_libraries_of() {
    local name
    for name in $(readelf -d "$1" 2>/dev/null | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        [ ! -e "$image/lib/$name" ] || continue
        cp "${1%/*}/$name" "$image/lib/" 2>/dev/null ||
            cp "$packages/usr/lib/aarch64-linux-gnu/$name" "$image/lib/" ||
            fail "the guest has no $name"
        copy_libraries_of "$image/lib/$name"
    done
}

write_command() {
    local word
    printf 'cd /tmp; exec env'
    for word in "${!PMC_@}"; do
        quote "$word=${!word}"
    done
    quote "/app/${1##*/}"
    for word in "${@:2}"; do
        if [ -f "$word" ]; then
            install -D "$word" "$image/data$(realpath "$word")"
            [ ! -x "$word" ] || copy_libraries_of "$word"
            word=/data$(realpath "$word")
        fi
        quote "$word"
    done
}

write_init() {
    cat <<INIT
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mkdir -m 1777 /dev/shm
echo ${GUEST_USER_ACCESS:-1} >/proc/sys/kernel/perf_user_access
echo ${GUEST_PARANOID:-2} >/proc/sys/kernel/perf_event_paranoid
stty -opost
su ${GUEST_USER:-nobody} -c 'exec sh /command' </dev/null
echo "$marker\$?"
stty opost # returns once the console has drained
poweroff -f
INIT
}

[ -f "${1:-}" ] || fail "usage: run-guest.sh PROGRAM [ARGUMENT...]"
for tool in qemu-system-aarch64 cpio readelf; do
    command -v $tool >/dev/null || fail "$tool is missing; scripts/install.sh tests installs it"
done
packages=$("$(dirname "$0")/guest-root.sh")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
image=$work/image
marker=guest-exit-status:

umask 022
mkdir -p "$image"/{app,bin,dev,etc,lib,proc,sys}
mkdir -m 1777 "$image/tmp"
install "$packages/usr/bin/busybox" "$image/bin/"
install "$packages"/usr/lib/aarch64-linux-gnu/{ld-linux-aarch64.so.1,libgcc_s.so.1} "$image/lib/"
install "$1" "$image/app/"
copy_libraries_of "$1"
[ ! -d "${1%/*}/../libexec" ] || cp -r "${1%/*}/../libexec" "$image/"
printf '%s\n' root:x:0:0::/tmp:/bin/sh nobody:x:65534:65534::/tmp:/bin/sh >"$image/etc/passwd"
write_command "$@" >"$image/command"
write_init >"$image/init"
chmod +x "$image/init"
(cd "$image" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initrd"

# With one CPU and -icount, every instruction is counted, and takes one nanosecond of guest time.
qemu_status=0
timeout --foreground "${GUEST_TIMEOUT:-300}" qemu-system-aarch64 \
    -M virt -cpu "${GUEST_CPU:-cortex-a57}" -smp 1 -m 512 -icount shift=0,sleep=off \
    -nodefaults -nic none -display none -serial stdio -no-reboot \
    -kernel "$packages/boot/vmlinuz" -initrd "$work/initrd" \
    -append 'console=ttyAMA0 loglevel=1 panic=-1 cryptomgr.notests' </dev/null |
    tee -p "$work/console" | sed -u -e "/^$marker/Q" -e "/$marker/{s/$marker.*//;q}" || qemu_status=$?

status=$(sed -n "s/.*$marker\([0-9]*\).*/\1/p" "$work/console" | tail -n 1)
[ -z "$status" ] || exit "$status"
[ "$qemu_status" = 124 ] || fail "the guest stopped before the program ended"
echo "run-guest: timed out" >&2
exit 124
