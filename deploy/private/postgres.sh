# shellcheck shell=bash
# A private stack's PostgreSQL: "postgres", and in a cluster "postgres-2" too. Either may be the
# primary, and $state/primary says which. Needs processes.sh and shared/access.sh.
: "${state:?}"

tools=/usr/lib/postgresql/15/bin

primary_name() {
    cat "$state/primary" 2>/dev/null || echo postgres
}

standby_name() {
    [[ $(primary_name) == postgres ]] && echo postgres-2 || echo postgres
}

# database_url USER:PASSWORD [NAME]: prints the address of that server, or without a name, one that
# reaches whichever is the primary.
database_url() {
    if [[ ${2:-} ]] || ! is_cluster; then
        echo "postgresql://$1@127.0.0.1:$(port_of "${2:-postgres}")/postgres"
    else
        echo "postgresql://$1@127.0.0.1:$(port_of postgres),127.0.0.1:$(port_of postgres-2)/postgres?target_session_attrs=read-write"
    fi
}

# server_sql NAME STATEMENT...
server_sql() {
    local statement options=()
    for statement in "${@:2}"; do
        options+=(--command "$statement")
    done
    with_database "$(database_url "flagfall:${database_password:?}" "$1")?target_session_attrs=any" psql \
        --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 "${options[@]}"
}

# PostgreSQL will not run as root, and its own user may be unable to reach the state folder by
# name (under /root, say). So it is handed its folder already open, on descriptor 9.
home=/proc/self/fd/9 as_owner=(env -C /)
((EUID != 0)) || as_owner+=(setpriv --reuid postgres --regid postgres --clear-groups)

primary_make() {
    install -m 644 <(echo "$database_password") "$state/$1/password"
    "${as_owner[@]}" $tools/initdb -D $home/new -U flagfall --pwfile $home/password -A scram-sha-256 -E UTF8 --locale C
    rm "$state/$1/password"
}

standby_make() {
    PGPASSWORD=$database_password "${as_owner[@]}" $tools/pg_basebackup -D $home/new --write-recovery-conf \
        --checkpoint fast -h 127.0.0.1 -p "$(port_of "$(primary_name)")" -U flagfall
}

# server_start NAME MAKER: MAKER creates the data folder if there is none. It works under another name
# until it is done, so that an interrupted run leaves no half-made server.
server_start() {
    mkdir -p "$state/$1"
    ((EUID != 0)) || chown postgres: "$state/$1"
    if ! is_running "$1"; then
        if [[ ! -e $state/$1/data ]]; then
            rm -rf "$state/$1/new"
            "$2" "$1" 9<"$state/$1" >>"$state/$1.log"
            mv "$state/$1/new" "$state/$1/data"
        fi
        start "$1" "${as_owner[@]}" $tools/postgres -D $home/data -p "$(port_of "$1")" -h 127.0.0.1 -k '' \
            -c shared_buffers=256MB -c max_wal_size=2GB -c autovacuum_naptime=10s \
            -c wal_retrieve_retry_interval=200ms 9<"$state/$1"
    fi
    await "$1" $tools/pg_isready -h 127.0.0.1 -p "$(port_of "$1")" -U flagfall -d postgres
}

# set_synchronous NAMES: makes each commit wait for these standbys.
set_synchronous() {
    server_sql "$(primary_name)" "ALTER SYSTEM SET synchronous_standby_names = '$1'" \
        "ALTER SYSTEM SET wal_keep_size = '1GB'" "SELECT pg_reload_conf()" >/dev/null
}

# standby_is_synchronous LSN: whether commits wait for the standby, and it has the log up to there.
standby_is_synchronous() {
    [[ $(server_sql "$(primary_name)" "SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'sync'
                                       AND state = 'streaming' AND flush_lsn >= '$1'") == 1 ]]
}

start_postgres() {
    server_start "$(primary_name)" primary_make
    is_cluster || return 0
    server_start "$(standby_name)" standby_make
    set_synchronous '*'
    await "$(standby_name)" standby_is_synchronous 0/0
    await "$(standby_name)" standby_is_synchronous "$(server_sql "$(primary_name)" 'SELECT pg_current_wal_flush_lsn()')"
    # The standby now has every write that was acknowledged, and so deploy/promote may use it.
    touch "$state/standby-is-whole"
}
