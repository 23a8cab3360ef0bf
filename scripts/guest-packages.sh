# shellcheck shell=bash
# What the two guests share to fetch their packages. It needs no root, and leaves the system's apt
# state alone.
#
#   GUEST_CACHE    where to keep them (~/.cache/pmc-guest)
cache=$(realpath -m "${GUEST_CACHE:-$HOME/.cache/pmc-guest}")

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# lock_cache NAME: waits for any other run that is making the same guest.
lock_cache() {
    mkdir -p "$cache"
    exec 9>"$cache/$1.lock"
    flock 9
}

# start_apt ARCHITECTURE: makes the scratch folder $work, and the $apt_options that keep apt in it.
start_apt() {
    work=$(mktemp -d -p "$cache")
    trap 'rm -rf "$work"' EXIT
    apt_options=(-qq -oAPT::Architecture="$1" -oAPT::Architectures="$1"
        -oDir::State::Lists="$work/lists" -oDir::State::status="$work/status"
        -oDir::Cache="$work/cache" -oDebug::NoLocking=1 -oAPT::Sandbox::User="$(id -un)")
    mkdir -p "$work"/{lists/partial,cache/archives/partial}
    : >"$work/status"
}

# download_kernel META_PACKAGE: into the working folder, with busybox.
download_kernel() {
    local image
    image=$(apt-cache "${apt_options[@]}" depends "$1" | awk '/Depends: linux-image/ { print $2 }')
    [ -n "$image" ] || fail "apt's sources have no package $1; see docs/testing.md"
    apt-get "${apt_options[@]}" download "$image" busybox-static
}
