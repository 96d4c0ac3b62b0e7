# shellcheck shell=bash
# A private stack's Redis: "redis", and in a cluster five more, which make three primaries with a
# replica each. They share a port, each on a loopback address of its own.
# The variable REDIS_SERVER may name another program to run, such as Valkey's server.
# Needs processes.sh, daemons.sh and shared/access.sh.
: "${state:?}" "${root:?}"

redis_names() {
    if is_cluster; then echo redis redis-{2..6}; else echo redis; fi
}

# redis_host NAME
redis_host() {
    [[ $1 == redis ]] && echo 127.0.0.1 || echo "127.0.0.${1#redis-}"
}

redis_addresses() {
    local name
    for name in $(redis_names); do
        echo "$(redis_host "$name"):$(port_of redis)"
    done
}

# redis_says NAME PATTERN COMMAND...: whether that node's reply to the command matches.
redis_says() {
    [[ $(REDISCLI_AUTH=${redis_password:?} redis-cli -h "$(redis_host "$1")" -p "$(port_of redis)" "${@:3}") =~ $2 ]]
}

# The digest is there so that a new build of the module changes the settings, which restarts Redis.
module_settings() {
    local module=${bin:?}/flagfall-buckets.so
    [[ -x $module ]] || fail "$module is missing or not executable; build the target stack"
    echo "loadmodule \"$module\""
    echo "# The module's SHA-256 is $(sha256sum <"$module" | cut -d ' ' -f 1)"
}

# redis_settings NAME MODULE-SETTINGS
redis_settings() {
    echo "$2"
    cat "$root/redis/redis.conf"
    echo "port $(port_of redis)"
    redis_users "$redis_password" daemon_password
    is_cluster || return 0
    cat "$root/redis/cluster.conf" - <<END
bind $(redis_host "$1")
bind-source-addr $(redis_host "$1")
cluster-announce-ip $(redis_host "$1")
cluster-port $(port_of redis-bus)
cluster-config-file $1.nodes
dbfilename $1.rdb
masterauth $redis_password
END
}

cluster_form() {
    local name addresses
    mapfile -t addresses < <(redis_addresses)
    if redis_says redis 'cluster_slots_assigned:0' cluster info; then
        REDISCLI_AUTH=$redis_password redis-cli --cluster create "${addresses[@]}" --cluster-replicas 1 \
            --cluster-yes >>"$state/redis.log"
    fi
    for name in $(redis_names); do
        await "$name" redis_says "$name" 'cluster_state:ok' cluster info
        await "$name" redis_says "$name" 'role:master|master_link_status:up' info replication
    done
}

start_redis() {
    local name module
    module=$(module_settings)
    # geo-svc works only with the module of its own version.
    grep -qsF "${module##*$'\n'}" "$state/redis.conf" || stop TERM geo-svc{,-2}
    for name in $(redis_names); do
        configure "$name" "$state/$name.conf" "$(redis_settings "$name" "$module")"
        # A replica saves a file when it copies its primary. That is stale by now, and must not be loaded.
        is_running "$name" || rm -f "$state/$name.rdb"
        is_running "$name" || start "$name" env -C "$state" "${REDIS_SERVER:-redis-server}" "./$name.conf"
    done
    for name in $(redis_names); do
        await "$name" redis_says "$name" PONG ping
    done
    ! is_cluster || cluster_form
}
