# shellcheck shell=bash
# The nginx of a private stack. Needs processes.sh and shared/nginx.sh.
: "${state:?}" "${root:?}" "${daemons:?}"

# Prints the ports of a daemon's copies.
ports_of() {
    local name
    for name in $(copies_of "$1-svc"); do
        port_of "$name"
    done
}

# nginx's workers may be unable to reach the state folder by name (under /root, say), so they are
# started in the folder of the pages, and find it as their working folder.
start_nginx() {
    local tiles api
    tiles=$(tiles_conf "${FLAGFALL_TILE_URL:-}" "${FLAGFALL_TILE_ATTRIBUTION:-}")
    api=$("$root/deploy/nginx/make-api-conf" /proc/self/cwd 'tiles*.conf')
    "$root/web/assemble" "$state/nginx/web"
    configure nginx "$state/nginx/tiles.conf" "$tiles"
    configure nginx "$state/nginx/api.conf" "$api"
    configure nginx "$state/nginx/upstreams.conf" "$(upstreams_conf 'keepalive 256')"
    if ! is_running nginx; then
        sed "s/@PORT@/$(port_of nginx)/; s/@FILES@/$(ulimit -Hn)/" "$root/deploy/nginx/private.conf" \
            >"$state/nginx/nginx.conf"
        start nginx env -C "$state/nginx/web" /usr/sbin/nginx -p "$state/nginx" -c nginx.conf -e stderr
    fi
    await nginx curl -sS --noproxy '*' --max-time 2 "$FLAGFALL_URL/"
}
