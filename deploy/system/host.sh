# shellcheck shell=bash
# What the commands that manage an installed service share: its paths, and its settings files.
set -euo pipefail
shopt -s inherit_errexit
umask 022
PATH=$PATH:/usr/sbin:/sbin
# Only /etc/flagfall counts, as it does for the daemons.
unset "${!FLAGFALL_@}" "${!PG@}"

etc=/etc/flagfall
root=$(realpath "$(dirname "$0")/..")
# shellcheck source=/dev/null
. "$root/scripts/paths.sh"
# shellcheck source=deploy/system/access.sh
. "$root/scripts/access.sh"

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

# setting FILE NAME
setting() {
    settings_of "$1" | sed -n "s/^FLAGFALL_$2=//p" | tail -n 1
}

# write MODE FILE: replaces it with standard input, all at once.
write() {
    local new
    new=$(mktemp "$2.XXXXXX")
    cat >"$new"
    chmod "$1" "$new"
    mv "$new" "$2"
}

# await SECONDS COMMAND...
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
