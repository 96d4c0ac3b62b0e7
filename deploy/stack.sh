# shellcheck shell=bash
# The processes of a private stack, which deploy/up and deploy/down share. Needs $state.
: "${state:?}"

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Tells a process from any that gets its id later. Prints nothing for one that has ended.
process_mark() {
    local stat fields
    stat=$(cat "/proc/$1/stat" 2>/dev/null) || return 0
    read -ra fields <<<"${stat##*) }"
    [[ ${fields[0]} == Z && ${fields[17]} == 1 ]] || echo "$(</proc/sys/kernel/random/boot_id) ${fields[19]}"
}

is_running() {
    [[ -s $state/$1.pid && -s $state/$1.mark ]] &&
        [[ $(process_mark "$(<"$state/$1.pid")") == "$(<"$state/$1.mark")" ]]
}

# start NAME COMMAND...: in a session of its own, and without the lock on descriptor 8.
start() {
    local name=$1
    shift
    setsid "$@" </dev/null >>"$state/$name.log" 2>&1 8>&- &
    echo $! >"$state/$name.pid"
    process_mark $! >"$state/$name.mark"
    disown
}

# await NAME COMMAND...: waits until the command succeeds, for as long as the process lives.
await() {
    local name=$1 deadline=$((SECONDS + 120))
    shift
    until "$@" >/dev/null 2>&1; do
        if ! is_running "$name" || ((SECONDS > deadline)); then
            tail -n 5 "$state/$name.log" >&2
            fail "$name did not start; its log is $state/$name.log"
        fi
        sleep 0.05
    done
}

# stop SIGNAL NAME...
stop() {
    local signal=$1 name deadline=$((SECONDS + 30))
    shift
    for name in "$@"; do
        if is_running "$name"; then
            kill -s "$signal" "$(<"$state/$name.pid")"
            kill -s CONT "$(<"$state/$name.pid")" 2>/dev/null || true
        fi
    done
    for name in "$@"; do
        while is_running "$name"; do
            ((SECONDS <= deadline)) || kill -s KILL "$(<"$state/$name.pid")"
            sleep 0.05
        done
        rm -f "$state/$name.pid" "$state/$name.mark"
    done
}

# Callers before the called.
stop_all() {
    stop TERM demo-fleet nginx dispatch-svc market-svc
    stop TERM trip-svc
    stop TERM geo-svc
    stop INT redis postgres
}
