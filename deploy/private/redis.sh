# shellcheck shell=bash
# A private stack's Redis: "redis", and in a cluster five more, which make three primaries with a
# replica each. They share a port, each on a loopback address of its own.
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

redis_settings() {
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
    local name
    for name in $(redis_names); do
        configure "$name" "$state/$name.conf" "$(redis_settings "$name")"
        # A replica saves a file when it copies its primary. That is stale by now, and must not be loaded.
        is_running "$name" || rm -f "$state/$name.rdb"
        is_running "$name" || start "$name" env -C "$state" redis-server "./$name.conf"
    done
    for name in $(redis_names); do
        await "$name" redis_says "$name" PONG ping
    done
    ! is_cluster || cluster_form
}
