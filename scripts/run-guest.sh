#!/bin/bash
# Runs an arm64 or x86-64 program under a real Linux kernel in QEMU, whose emulated PMU counts
# instructions exactly. A shell script runs on x86-64.
#
#   run-guest.sh PROGRAM [ARGUMENT...]
#
# Prints the program's stdout and stderr together, and exits with its status; 124 means a time-out,
# and 125 that the guest could not run. The program's libraries, the files that its arguments name,
# and the PMC_ variables go with it.
#
#   GUEST_CPU           on arm64, QEMU's -cpu (cortex-a57). On x86-64 skylake, icelake,
#                       sapphirerapids, alderlake, zen2, zen3 or zen4 (skylake); the options in
#                       tools/x86-pmu/pmu.c may follow, as in zen3,pmu-overcount=on
#   GUEST_SMP           CPUs on x86-64 (1; 2 for alderlake, where CPU 1 is the E-core)
#   GUEST_USER          nobody or root (nobody)
#   GUEST_USER_ACCESS   kernel.perf_user_access, or the PMU's rdpmc file (1)
#   GUEST_PARANOID      kernel.perf_event_paranoid (2)
#   GUEST_WATCHDOG      kernel.nmi_watchdog, on x86-64 (1)
#   GUEST_APPEND        more for the kernel's command line
#   GUEST_FILES         more programs and libraries, parted by colons; they keep their paths
#   GUEST_TIMEOUT       in seconds (300)
set -Eeuo pipefail
trap 'exit 125' ERR
scripts=$(dirname "$0")

fail() {
    echo "run-guest: $*" >&2
    exit 125
}

quote() {
    printf " '%s'" "${1//\'/\'\\\'\'}"
}

# Each architecture has these two. The second sets $qemu, $append and $settings, a line for init.

copy_arm64_libraries() {
    local name
    for name in $(readelf -d "$1" 2>/dev/null | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        [ ! -e "$image/lib/$name" ] || continue
        cp "${1%/*}/$name" "$image/lib/" 2>/dev/null ||
            cp "$packages/usr/lib/aarch64-linux-gnu/$name" "$image/lib/" ||
            fail "the guest has no $name"
        copy_arm64_libraries "$image/lib/$name"
    done
}

prepare_arm64() {
    install "$packages/usr/bin/busybox" "$image/bin/"
    install "$packages"/usr/lib/aarch64-linux-gnu/{ld-linux-aarch64.so.1,libgcc_s.so.1} "$image/lib/"
    qemu=(qemu-system-aarch64 -M virt -cpu "${GUEST_CPU:-cortex-a57}" -smp 1
        -kernel "$packages/boot/vmlinuz")
    append=console=ttyAMA0
    settings="echo ${GUEST_USER_ACCESS:-1} >/proc/sys/kernel/perf_user_access"
}

copy_x86_libraries() {
    local library
    for library in $(ldd "$1" 2>/dev/null | grep -o '[[:space:]]/[^ ]*' || true); do
        [ -e "$image$library" ] || install -D "$library" "$image$library"
    done
}

prepare_x86() {
    local cpu=${GUEST_CPU:-skylake} smp=1 model
    case ${cpu%%,*} in
    skylake) model=Skylake-Server ;;
    icelake) model=Icelake-Server,model=106,pmu-counters=8,pmu-topdown=on ;;
    sapphirerapids) model=Icelake-Server,model=143,pmu-counters=8,pmu-topdown=on ;;
    alderlake) model=Skylake-Client,model=151,level=26,pmu-counters=6,pmu-hybrid=on smp=2 ;;
    zen2) model=EPYC-Rome ;;
    zen3) model=EPYC-Milan ;;
    zen4) model=EPYC-Milan,model=17,xlevel=0x80000022 ;;
    *) model=${cpu%%,*} ;;
    esac
    install "$packages/busybox" "$image/bin/"
    install -D -t "$image/lib/x86_64-linux-gnu" /lib/x86_64-linux-gnu/libgcc_s.so.1
    qemu=("$packages/qemu" -L "$packages" -M pc -smp "${GUEST_SMP:-$smp}"
        -cpu "$model,pmu=on,check=off,la57=off${cpu#"${cpu%%,*}"}" -kernel "$packages/vmlinux")
    append='console=ttyS0 tsc=reliable tsc_early_khz=1000000'
    append+=' initcall_blacklist=crypto_kdf108_init,cubictcp_register,init_kprobe_trace' # slow
    settings="echo ${GUEST_USER_ACCESS:-1} | tee /sys/bus/event_source/devices/cpu*/rdpmc >/dev/null
echo ${GUEST_WATCHDOG:-1} >/proc/sys/kernel/nmi_watchdog
while grep -q early /sys/devices/system/clocksource/*/current_clocksource; do sleep 1; done"
}

# copy_file FILE PATH_IN_GUEST
copy_file() {
    install -D "$1" "$image$2"
    [ -x "$1" ] || return 0
    if [ $architecture = x86 ]; then copy_x86_libraries "$1"; else copy_arm64_libraries "$1"; fi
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
            copy_file "$word" "/data$(realpath "$word")"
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
$settings
echo ${GUEST_PARANOID:-2} >/proc/sys/kernel/perf_event_paranoid
stty -opost
su ${GUEST_USER:-nobody} -c 'exec sh /command' </dev/null
echo "$marker\$?"
stty opost # returns once the console has drained
reboot -f
INIT
}

[ -f "${1:-}" ] || fail "usage: run-guest.sh PROGRAM [ARGUMENT...]"
architecture=x86 tools=(cpio)
if [[ $(readelf -h "$1" 2>/dev/null || true) == *AArch64* ]]; then
    architecture=arm64 tools+=(qemu-system-aarch64)
fi
for tool in readelf "${tools[@]}"; do
    command -v "$tool" >/dev/null || fail "$tool is missing; scripts/install.sh tests installs it"
done
packages=$("$scripts/guest-$architecture.sh")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
image=$work/image
marker=guest-exit-status:

umask 022
mkdir -p "$image"/{app,bin,dev,etc,lib,proc,sys}
mkdir -m 1777 "$image/tmp"
if [ $architecture = x86 ]; then prepare_x86; else prepare_arm64; fi
copy_file "$1" "/app/${1##*/}"
[ ! -d "${1%/*}/../libexec" ] || cp -r "${1%/*}/../libexec" "$image/"
IFS=: read -ra files <<<"${GUEST_FILES:-}"
for file in "${files[@]}"; do
    copy_file "$file" "$(realpath -s "$file")"
done
printf '%s\n' root:x:0:0::/tmp:/bin/sh nobody:x:65534:65534::/tmp:/bin/sh >"$image/etc/passwd"
write_command "$@" >"$image/command"
write_init >"$image/init"
chmod +x "$image/init"
(cd "$image" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initrd"

# Under -icount every instruction is counted, and takes one nanosecond of guest time.
qemu_status=0
timeout --foreground "${GUEST_TIMEOUT:-300}" "${qemu[@]}" -m 768 -icount shift=0,sleep=off \
    -nodefaults -nic none -display none -serial stdio -no-reboot -initrd "$work/initrd" \
    -append "$append loglevel=1 panic=-1 cryptomgr.notests ${GUEST_APPEND:-}" </dev/null |
    tee -p "$work/console" | sed -u -e "/^$marker/Q" -e "/$marker/{s/$marker.*//;q}" || qemu_status=$?

status=$(sed -n "s/.*$marker\([0-9]*\).*/\1/p" "$work/console" | tail -n 1)
[ -z "$status" ] || exit "$status"
[ "$qemu_status" = 124 ] || fail "the guest stopped before the program ended"
echo "run-guest: timed out" >&2
exit 124
