# shellcheck shell=bash
# Keeps Flagfall's own Redis up to date, and checks any other that geo-svc is to use. Needs host.sh.
: "${etc:?}" "${module:?}"

# redis_password DAEMON
redis_password() {
    url_password "$(setting "$1-svc" REDIS_URL)"
}

redis_users_write() {
    local users
    users=$(redis_users "$(url_password "$(setting admin REDIS_URL)")" redis_password)
    write 644 "$etc/redis.acl" <<<"$users"
}

# A new version may bring another module, or need Redis commands that the last did not. Redis is then
# restarted, and the daemons refill it. Its unit keeps a copy of each file as it was at the start.
redis_refresh() {
    local loaded=/run/flagfall-redis
    systemctl is-active --quiet flagfall-redis.service || return 0
    cmp -s "$module" "$loaded/${module##*/}" && cmp -s "$etc/redis.acl" "$loaded/redis.acl" && return
    step "Restarting Redis, for its new module or users"
    systemctl restart flagfall-redis.service 2>/dev/null || unit_fail flagfall-redis.service "did not start"
}

# redis_module_reply USER HOST[:PORT]: prints nothing if that server does not answer.
redis_module_reply() {
    [[ $2 =~ ^\[?([^]]*[^]:])\]?:([0-9]+)$ || $2:6379 =~ ^\[?([^]]*)\]?:([0-9]+)$ ]] || return 0
    local options=(-h "${BASH_REMATCH[1]}" -p "${BASH_REMATCH[2]}" ${1:+--user "$1"})
    REDISCLI_AUTH=$(redis_password geo) timeout 5 redis-cli "${options[@]}" FLAGFALL.VERSION 2>/dev/null || true
}

# geo-svc would refuse such a Redis too, but only after the copy that was serving had been stopped.
redis_module_check() {
    local user address addresses own
    [[ $(setting geo-svc REDIS_URL) =~ ^redis://(([^:@/]*):[^@/]*@)?([^/]+) ]] || return 0
    user=${BASH_REMATCH[2]}
    IFS=, read -ra addresses <<<"${BASH_REMATCH[3]}"
    own=$(sed -n 's/^port //p' "$etc/redis.conf" | tail -n 1)
    for address in "${addresses[@]}"; do
        [[ $address != "127.0.0.1:$own" && $address != "localhost:$own" ]] || continue
        case $(redis_module_reply "$user" "$address") in
        "ERR unknown command"*)
            fail "Redis at $address lacks Flagfall's module, so no daemon was touched. Copy $module and" \
                "$etc/redis.acl to each node, name them as its loadmodule and aclfile, and restart it." \
                "A hosted Redis must allow modules of your own. Then try again." ;;
        NOPERM*)
            fail "Redis at $address does not let geo-svc call Flagfall's module, so no daemon was touched." \
                "Copy $etc/redis.acl to each node, and have it run ACL LOAD. Then try again." ;;
        esac
    done
}
