# shellcheck shell=bash
# What this folder's programs start from: an installed service's paths, the reading and writing of its
# settings files, and, at the end, the other scripts of this folder.
set -euo pipefail
shopt -s inherit_errexit
umask 022
PATH=$PATH:/usr/sbin:/sbin
# The daemons get their settings from /etc/flagfall alone, so the caller's environment must not count.
unset "${!FLAGFALL_@}" "${!PG@}"

etc=/etc/flagfall
root=$(realpath "$(dirname "$0")/..")
# shellcheck source=/dev/null
. "$root/scripts/paths.sh"

fail() {
    echo "flagfall ${0##*/}: $*" >&2
    exit 1
}

step() {
    printf '[%3ds] %s\n' "$SECONDS" "$*"
}

# need PROGRAM PACKAGE
need() {
    command -v "$1" >/dev/null || fail "$1 is missing; install it with: apt install $2"
}

need_setup() {
    [[ -e $etc/copies.env ]] || fail "this host is not set up; run: flagfall setup"
}

take_lock() {
    exec 8>/run/flagfall.lock
    flock --nonblock 8 || fail "another flagfall setup or restart is running"
}

# Prints the NAME=value lines of $etc/FILE.env, without their quotes.
settings_of() {
    [[ ! -e $etc/$1.env ]] ||
        sed -nE -e 's/\s+$//' -e "s/^\s*(FLAGFALL_\w+)\s*=\s*([\"']?)(.*)\2$/\1=\3/p" "$etc/$1.env"
}

# setting FILE NAME: prints the value of FLAGFALL_NAME. As for systemd, the last line of a name wins.
setting() {
    local lines
    lines=$'\n'$(settings_of "$1")
    [[ $lines == *$'\n'"FLAGFALL_$2="* ]] || return 0
    lines=${lines##*$'\n'"FLAGFALL_$2="}
    printf '%s\n' "${lines%%$'\n'*}"
}

# write MODE FILE: replaces the file with standard input in one step, so that nobody reads half of it.
write() {
    local new
    new=$(mktemp "$2.XXXXXX")
    cat >"$new"
    chmod "$1" "$new"
    mv "$new" "$2"
}

# await SECONDS COMMAND...: repeats the command until it succeeds, and fails if the time runs out.
await() {
    local deadline=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || return 1
        sleep 0.1
    done
}

answers() {
    curl -sS --noproxy '*' --max-time 2 "$@"
}

# shellcheck source=deploy/shared/daemons.sh
. "$root/scripts/daemons.sh"
# shellcheck source=deploy/shared/access.sh
. "$root/scripts/access.sh"
# shellcheck source=deploy/shared/certificate.sh
. "$root/scripts/certificate.sh"
# shellcheck source=deploy/shared/nginx.sh
. "$root/scripts/nginx.sh"
# shellcheck source=deploy/system/services.sh
. "$root/scripts/services.sh"
# shellcheck source=deploy/system/redis.sh
. "$root/scripts/redis.sh"
# shellcheck source=deploy/system/files.sh
. "$root/scripts/files.sh"
# shellcheck source=deploy/system/database.sh
. "$root/scripts/database.sh"
# shellcheck source=deploy/system/nginx_limits.sh
. "$root/scripts/nginx_limits.sh"
# shellcheck source=deploy/system/proxy.sh
. "$root/scripts/proxy.sh"
# shellcheck source=deploy/system/driver_port.sh
. "$root/scripts/driver_port.sh"
