# shellcheck shell=bash
# Makes, checks and restores the database of an installed service. Needs host.sh, services.sh and files.sh.
: "${etc:?}" "${daemons:?}"

admin_url=${OPTION_ADMIN_URL:-}
# Maps each settings file to the role whose address it holds.
declare -A roles=([admin]=flagfall_owner)
for daemon in "${daemons[@]}"; do
    roles[$daemon-svc]=flagfall_$daemon
done
# The scripts of sql/setup read this list from the environment.
DAEMON_ROLES=$(IFS=, && echo "${daemons[*]/#/flagfall_}")
export DAEMON_ROLES
url_pattern='^postgres(ql)?://([^@/]*@)?([^@/?[:space:]]+)(/[^?@]*)?(\?[^[:space:]\\]*)?$'

admin_url_check() {
    [[ -z $admin_url || $admin_url =~ $url_pattern ]] ||
        fail "--admin-database-url must look like postgresql://USER:PASSWORD@HOST:PORT/NAME," \
            "with any / or @ in the password written as %2F or %40"
    [[ ! $admin_url =~ [?\&](user|password|dbname)= ]] ||
        fail "--admin-database-url must have its user, password and database before the \"?\""
}

local_server_start() {
    if ! id postgres &>/dev/null || ! compgen -G '/etc/postgresql/*/*' >/dev/null; then
        fail "this host has no PostgreSQL server; run \"apt install postgresql\", or give --admin-database-url"
    fi
    systemctl enable --quiet --now postgresql.service 2>/dev/null
    await 30 pg_isready || fail "this host's PostgreSQL does not answer; see: pg_lsclusters"
}

# Prints the HOST:PORT/flagfall?OPTIONS of the server that the administrator reaches.
server_address() {
    if [[ $admin_url =~ $url_pattern ]]; then
        echo "${BASH_REMATCH[3]}/flagfall${BASH_REMATCH[5]}"
    else
        echo "127.0.0.1:$(sql_run '' port)/flagfall"
    fi
}

roles_can_connect() {
    local file url
    for file in "${!roles[@]}"; do
        url=$(setting "$file" DATABASE_URL)
        [[ $url ]] && sql_run "$url" is_empty >/dev/null || return 1
    done
}

# server_check ADDRESS: refuses a server that another host's daemons are using, since new passwords would
# lock them out, and one that the settings do not name, since it would not have this host's data.
server_check() {
    local known sessions
    known=$(setting admin DATABASE_URL)
    sessions=$(sql_run "$admin_url" daemon_sessions) || fail "cannot reach PostgreSQL as its administrator"
    if [[ -z $known ]] && ((sessions > 0)); then
        fail "another host's Flagfall is using this PostgreSQL; stop it, or copy its $etc here"
    elif [[ $known && $known != *"@${1%%/*}/"* ]]; then
        fail "FLAGFALL_DATABASE_URL in $etc/*.env names another server than ${1%%/*}"
    fi
}

database_make() {
    local address file known
    known=$(setting admin DATABASE_URL)
    if [[ -z $admin_url ]]; then
        if [[ $known && $known != *@127.0.0.1:* ]]; then
            roles_can_connect && return # this time it says why not
            fail "cannot use the database that $etc/*.env name; to make it, give --admin-database-url"
        fi
        local_server_start
    fi
    address=$(server_address)
    server_check "$address"
    for file in "${!roles[@]}"; do
        role_provide "$file" "$address"
    done
    sql_run "$admin_url" database || fail "cannot make the database"
}

# role_provide FILE ADDRESS: makes the role, and only then writes its address into the settings file.
role_provide() {
    local role=${roles[$1]} password
    password=$(url_password "$(setting "$1" DATABASE_URL)")
    password=${password:-$(random_text)}
    role_make "$admin_url" "$role" "$password" || fail "cannot make the role $role"
    setting_add "$1" DATABASE_URL "postgresql://$role:$password@$2"
}

database_provide() {
    [[ -z $admin_url ]] && roles_can_connect 2>/dev/null && return
    database_make
    # A standby that is listed first refuses the new roles until it has heard of them.
    await 15 roles_can_connect || roles_can_connect ||
        fail "PostgreSQL refuses Flagfall's roles; its pg_hba.conf must let them in by password"
}

# connections_of DAEMON: prints how many each copy keeps, by the settings or else by its default.
connections_of() {
    local count
    count=$(setting "$1-svc" DATABASE_CONNECTIONS)
    count=${count:-$(setting flagfall DATABASE_CONNECTIONS)}
    [[ $count =~ ^[1-9][0-9]*$ ]] ||
        count=$("${bin:?}/$1-svc" --help | sed -n '/--database-connections/{n;s/.*Default: \([0-9]*\).*/\1/p}')
    echo "$count"
}

# connections_check COPIES: fails unless PostgreSQL has room for them, and for two of the flagfall command.
connections_check() {
    local daemon needed=2 limit
    for daemon in "${daemons[@]}"; do
        needed=$((needed + $1 * $(connections_of "$daemon")))
    done
    limit=$(sql_run "$(setting admin DATABASE_URL)" connection_limit)
    ((needed <= limit)) || fail "$1 copies need $needed connections, and PostgreSQL allows $limit;" \
        "raise its max_connections, or lower FLAGFALL_DATABASE_CONNECTIONS in $etc/trip-svc.env"
}

# database_restore FILE: Redis is stopped along with the daemons, which empties it. What it holds is
# newer than the backup, and the daemons would believe it.
database_restore() {
    local url
    url=$(setting admin DATABASE_URL)
    [[ $(sql_run "$url" is_empty) == t ]] ||
        fail "the database is not empty, so nothing was restored; see ${docs:?}/operations.md"
    systemctl stop 'flagfall-*.service'
    with_database "$url" pg_restore --no-owner --no-privileges --single-transaction <"$1" ||
        fail "pg_restore failed, and the database is still empty"
}
