# shellcheck shell=bash
# The units of an installed service: starting them, and restarting them in turn. Needs host.sh.
: "${etc:?}" "${bin:?}" "${units:?}" "${daemons:?}"

# ports_of DAEMON: prints the port of each of its copies, or nothing if it has not been set up.
ports_of() {
    local urls
    IFS=, read -ra urls <<<"$(setting copies "${1^^}_URL")"
    ((${#urls[@]} == 0)) || printf '%s\n' "${urls[@]##*:}"
}

# Prints how many copies of each daemon this host runs. One that a new version brought has none yet.
copies_count() {
    local daemon
    for daemon in "${daemons[@]}"; do
        ports_of "$daemon" | wc -l
    done | sort -n | tail -n 1
}

# systemd finds units under /usr and /usr/local by itself. Under any other prefix they need links.
units_link() {
    if ! systemd-analyze unit-paths | grep -xF "$units" >/dev/null; then
        ln -sf "$units"/flagfall* /etc/systemd/system/
    fi
    systemctl daemon-reload
}

# unit_fail UNIT WHAT: shows the end of its log, and exits.
unit_fail() {
    journalctl --no-pager --quiet --output cat --lines 8 --unit "$1" >&2 || true
    fail "$1 $2; see: journalctl -u $1"
}

# copy_run start|restart DAEMON PORT
copy_run() {
    local unit=flagfall-$2-svc@$3.service
    systemctl "$1" "$unit" 2>/dev/null || unit_fail "$unit" "did not start"
    await 30 answers --fail "http://127.0.0.1:$3/readyz" || unit_fail "$unit" "is not ready"
    step "  $unit is ready"
}

# ports_worst_first DAEMON: lists the copies that are down first, so that the only one that works is
# never the first to be stopped.
ports_worst_first() {
    local port
    for port in $(ports_of "$1"); do
        answers --fail "http://127.0.0.1:$port/readyz" &>/dev/null && echo "ready $port" || echo "down $port"
    done | sort -s -k 1,1 | cut -d ' ' -f 2
}

# copies_run start|restart
copies_run() {
    local daemon port
    for daemon in "${daemons[@]}"; do
        for port in $(ports_worst_first "$daemon"); do
            copy_run "$1" "$daemon" "$port"
        done
    done
}

# daemon_check DAEMON: has it check the settings files that its unit reads, in the same order.
daemon_check() (
    local line
    while IFS= read -r line; do
        export "${line?}"
    done < <(settings_of copies && settings_of flagfall && settings_of "$1-svc")
    "$bin/$1-svc" --check-config >/dev/null
)

# settings_check DAEMON...
settings_check() {
    local daemon
    for daemon in "$@"; do
        daemon_check "$daemon" || fail "mend the settings in $etc; no daemon was touched"
    done
}
