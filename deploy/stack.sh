# shellcheck shell=bash
# The processes of a private stack, which deploy/up, down and promote share.
state=${root:?}/state

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# state_choose ARGUMENT...: for a command that takes only --state.
state_choose() {
    if [[ $# == 2 && $1 == --state ]]; then
        state=$2
    elif [[ $# == 1 && $1 == --state=?* ]]; then
        state=${1#--state=}
    elif (($#)); then
        sed -n '2,/^set /s/^# //p' "$0"
        [[ $1 == --help ]] || exit 2
        exit 0
    fi
    [[ -e $state/secrets ]] || fail "there is no stack in $state"
}

state_lock() {
    exec 8>"$state/lock"
    flock 8
}

is_cluster() {
    [[ -e $state/cluster ]]
}

# Those whose names end in a number run only in a cluster.
declare -A offsets=([nginx]=0 [geo-svc]=1 [dispatch-svc]=2 [trip-svc]=3 [market-svc]=4 [redis]=5 [postgres]=6
    [postgres-2]=7 [redis-bus]=8 [geo-svc-2]=16 [dispatch-svc-2]=17 [trip-svc-2]=18 [market-svc-2]=19)

port_of() {
    echo $(($(<"$state/port") + ${offsets[$1]}))
}

# copies_of DAEMON
copies_of() {
    if is_cluster; then echo "$1" "$1-2"; else echo "$1"; fi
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

# configure NAME FILE TEXT: stops a server that was started with other settings.
configure() {
    [[ -e $2 && $(<"$2") == "$3" ]] && return
    stop TERM "$1"
    echo "$3" >"$2"
}

# Callers before the called.
stop_daemons() {
    stop TERM {dispatch,market}-svc{,-2}
    stop TERM trip-svc{,-2}
    stop TERM geo-svc{,-2}
}

stop_all() {
    stop TERM demo-fleet nginx
    stop_daemons
    stop INT redis redis-{2..6} postgres{,-2}
}
