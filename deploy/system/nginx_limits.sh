# shellcheck shell=bash
# Raises the limits on connections and open files in nginx's main file, since a site's cannot set them.

# Every app holds a connection and every open stream two, so Debian's 768 for each core is too few.
# An operator's own figure is kept if it is enough for a fleet.
connections_enough=10000 connections_wanted=30000

# nginx_directive FILE NAME: prints its number, if the file has it.
nginx_directive() {
    sed -nE "s/^([^#]*[{;])?\s*$2\s+([0-9]+)\s*;.*/\2/p" "$1" | tail -n 1
}

# nginx_directive_set FILE NAME NUMBER: fails unless the file has it already.
nginx_directive_set() {
    [[ $(nginx_directive "$1" "$2") ]] &&
        sed -i --follow-symlinks -E "s/^(([^#]*[{;])?\s*$2\s+)[0-9]+/\1$3/" "$1"
}

# Prints the most open files that nginx may ask for. A worker that asks for more is left with 1,024. In a
# container, systemd itself may be allowed fewer than nginx's unit says.
nginx_files_max() {
    {
        systemctl show --property LimitNOFILE --value nginx.service
        prlimit --pid 1 --nofile --output HARD --noheadings --raw
        echo 1048576
    } | grep -xE '[0-9]+' | sort -n | sed -n 1p
}

# nginx_limits_raise FILE FILES_MAX: each connection takes a descriptor, and may have a file open too.
nginx_limits_raise() {
    local connections files wanted
    connections=$(nginx_directive "$1" worker_connections)
    wanted=$(($2 / 2 < connections_wanted ? $2 / 2 : connections_wanted))
    if ((${connections:-0} < connections_enough && ${connections:-0} < wanted)); then
        connections=$wanted
        nginx_directive_set "$1" worker_connections "$connections" ||
            sed -i --follow-symlinks -E "s/^\s*events\s*\{/&\n\tworker_connections $connections;/" "$1"
    fi
    files=$(nginx_directive "$1" worker_rlimit_nofile)
    wanted=$((2 * connections < $2 ? 2 * connections : $2))
    ((${files:-0} >= wanted)) || nginx_directive_set "$1" worker_rlimit_nofile "$wanted" ||
        sed -i --follow-symlinks "1i worker_rlimit_nofile $wanted;" "$1"
}
