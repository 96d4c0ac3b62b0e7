# shellcheck shell=bash
# The daemons of a private stack: their addresses, their roles, the migration and their start.
# Needs processes.sh, postgres.sh, redis.sh, shared/access.sh and shared/certificate.sh.
: "${state:?}" "${daemons:?}"

# urls_of PROGRAM: prints its copies' addresses, separated by commas.
urls_of() {
    local name
    for name in $(copies_of "$1"); do
        echo "http://127.0.0.1:$(port_of "$name")"
    done | paste -sd ,
}

# daemon_password DAEMON: for both stores. Each daemon logs in with the same narrow rights as on an
# installed host, whereas DIR/env holds the administrator's logins.
daemon_password() {
    digest "${database_password:?} flagfall_$1"
}

make_roles() {
    local daemon
    for daemon in "${daemons[@]}"; do
        [[ ! -e $state/postgres/made-flagfall_$daemon ]] || continue
        role_make "$FLAGFALL_DATABASE_URL" "flagfall_$daemon" "$(daemon_password "$daemon")"
        touch "$state/postgres/made-flagfall_$daemon"
    done
}

# The log's last line names the schema's version. If that has changed, any daemons that are running
# belong to the earlier version, and are stopped so that the new ones start.
migrate() {
    local before
    before=$(tail -n 1 "$state/migrate.log" 2>/dev/null) || true
    "${bin:?}/flagfall" migrate >>"$state/migrate.log"
    [[ $(tail -n 1 "$state/migrate.log") == "$before" ]] || stop_daemons
}

# Prints the variables that give geo-svc its driver port. Each copy's are kept in DIR/NAME.conf.
driver_settings() {
    echo "FLAGFALL_DRIVER_PORT=$(port_of drivers)"
    echo "FLAGFALL_DRIVER_CERTIFICATE=$state/driver.crt"
    echo "FLAGFALL_DRIVER_KEY=$state/driver.key"
}

driver_port_is_ours() {
    local name
    for name in $(copies_of geo-svc); do
        is_running "$name" && [[ -e $state/$name.conf ]] && return
    done
    return 1
}

# The certificate is renewed when it has under 30 days left, and running copies take it up by themselves.
driver_port_prepare() {
    local name
    if [[ ! -s $state/driver.key ]] ||
        ! openssl x509 -in "$state/driver.crt" -checkend $((30 * 24 * 3600)) &>/dev/null; then
        certificate_sign "$state/driver.crt" "$state/driver.key"
    fi
    for name in $(copies_of geo-svc); do
        configure "$name" "$state/$name.conf" "$(driver_settings)"
    done
}

# start_copy DAEMON NAME
start_copy() {
    is_running "$2" && return
    local login settings=()
    [[ $1 != geo ]] || mapfile -t settings < <(driver_settings)
    login=flagfall_$1:$(daemon_password "$1")
    FLAGFALL_DATABASE_URL=$(database_url "$login") FLAGFALL_REDIS_URL=redis://$login@$(redis_addresses | paste -sd ,) \
        start "$2" env "${settings[@]}" "$bin/$1-svc" --port "$(port_of "$2")"
}

# All are started before any is waited for, since a daemon keeps trying until those it calls answer.
start_daemons() {
    local daemon name names=()
    driver_port_prepare
    for daemon in "${daemons[@]}"; do
        for name in $(copies_of "$daemon-svc"); do
            start_copy "$daemon" "$name"
            names+=("$name")
        done
    done
    for name in "${names[@]}"; do
        await "$name" curl -fsS --noproxy '*' --max-time 2 "http://127.0.0.1:$(port_of "$name")/readyz"
    done
}
