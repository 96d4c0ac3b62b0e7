# shellcheck shell=bash
# Starts, finds and stops the processes of a private stack, for deploy/up, down and promote.
# Each process has a name, and under that name a .pid, a .mark and a .log file in the state folder.
state=${root:?}/state
# shellcheck source=deploy/shared/daemons.sh
. "$root/deploy/shared/daemons.sh"

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# state_choose ARGUMENT...: reads the arguments of a command whose only option is --state.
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

# Keeps two commands from changing one stack at once, until descriptor 8 is closed.
state_lock() {
    exec 8>"$state/lock"
    flock 8
}

is_cluster() {
    [[ -e $state/cluster ]]
}

# Each process's port, as its distance from nginx's. Those whose names end in -2 run only in a cluster.
default_port=8080
declare -A offsets=([nginx]=0 [redis]=5 [postgres]=6 [postgres-2]=7 [redis-bus]=8 [drivers]=12)
for daemon in "${daemons[@]}"; do
    offsets[$daemon-svc]=$((${daemon_port[$daemon]} - default_port))
    offsets[$daemon-svc-2]=$((${daemon_second_port[$daemon]} - default_port))
done

port_of() {
    echo $(($(<"$state/port") + ${offsets[$1]}))
}

# copies_of PROGRAM: prints the names of its processes.
copies_of() {
    if is_cluster; then echo "$1" "$1-2"; else echo "$1"; fi
}

# mark_read PID: sets $mark to the boot and the moment at which the process started, which tell it from
# any that is given the same id later. It is empty for one that has ended.
mark_read() {
    local stat fields
    mark=''
    { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 0
    read -ra fields <<<"${stat##*) }"
    [[ ${fields[0]} == Z && ${fields[17]} == 1 ]] || mark="$(</proc/sys/kernel/random/boot_id) ${fields[19]}"
}

is_running() {
    local mark
    [[ -s $state/$1.pid && -s $state/$1.mark ]] && mark_read "$(<"$state/$1.pid")" &&
        [[ $mark && $mark == "$(<"$state/$1.mark")" ]]
}

# start NAME COMMAND...: runs it in a session of its own, so that it outlives this shell. It does not
# inherit the lock on descriptor 8.
start() {
    local name=$1 mark
    shift
    setsid "$@" </dev/null >>"$state/$name.log" 2>&1 8>&- &
    echo $! >"$state/$name.pid"
    mark_read $!
    echo "$mark" >"$state/$name.mark"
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

# stop SIGNAL NAME...: waits for them to end, and kills any that is still there after 50 s. geo-svc may take
# 30 s to shed its phones, and 15 s more to finish its requests.
stop() {
    local signal=$1 name deadline=$((SECONDS + 50))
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
        [[ ! -e $state/$name.pid ]] || rm -f "$state/$name.pid" "$state/$name.mark"
    done
}

# configure NAME FILE TEXT: writes a server's file. If that changes it, the server is stopped, so that
# it is started again with the new one.
configure() {
    [[ -e $2 && $(<"$2") == "$3" ]] && return
    stop TERM "$1"
    echo "$3" >"$2"
}

# Callers are stopped first, so that they can finish their requests.
stop_daemons() {
    local row
    for ((row = ${#daemons[@]} - 1; row >= 0; row--)); do
        stop TERM "${daemons[row]}"-svc{,-2}
    done
}

stop_all() {
    stop TERM demo-fleet nginx
    stop_daemons
    stop INT redis redis-{2..6} postgres{,-2}
}
