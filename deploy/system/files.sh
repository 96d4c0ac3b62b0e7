# shellcheck shell=bash
# Writes the daemons', Redis's and Prometheus's files in /etc/flagfall. Needs host.sh and services.sh.
: "${etc:?}" "${root:?}" "${docs:?}" "${daemons:?}"

local_port=8100 redis_port=8400
generated="Written by flagfall setup, which will overwrite any edit."

random_text() {
    openssl rand -hex 32
}

# setting_add FILE NAME VALUE: adds the setting, unless the file has it already.
setting_add() {
    [[ $(setting "$1" "$2") ]] && return
    {
        # Unlike cat, awk ends a last line that lacks its newline.
        awk 1 "$etc/$1.env" 2>/dev/null ||
            echo "# Yours to edit; see $docs/settings.md. Then run: flagfall restart"
        echo "FLAGFALL_$2=$3"
    } | write 600 "$etc/$1.env"
}

redis_logins_write() {
    local daemon
    for daemon in "${redis_daemons[@]:?}"; do
        setting_add "$daemon-svc" REDIS_URL "redis://flagfall_$daemon:$(random_text)@127.0.0.1:$redis_port"
    done
}

settings_write() {
    mkdir -p "$etc"
    setting_add flagfall TOKEN_SECRET "$(random_text)"
    setting_add admin URL "http://127.0.0.1:$local_port"
    setting_add admin REDIS_URL "redis://:$(random_text)@127.0.0.1:$redis_port"
    redis_logins_write
    (cd "$etc" && chmod go= flagfall.env admin.env "${redis_daemons[@]/%/-svc.env}")
}

redis_conf_write() {
    [[ -e $etc/redis.conf ]] || write 644 "$etc/redis.conf" <<EOF
# Yours to edit. Then run: systemctl restart flagfall-redis
include "$root/redis/redis.conf"
port $redis_port
aclfile $etc/redis.acl
EOF
}

# copies_write COUNT: lists every copy's address, for the daemons and for ports_of.
copies_write() {
    local daemon first
    {
        echo "# $generated"
        for daemon in "${daemons[@]}"; do
            first=${daemon_installed_port[$daemon]:?}
            echo "FLAGFALL_${daemon^^}_URL=$(seq -s , -f 'http://127.0.0.1:%g' "$first" $((first + $1 - 1)))"
        done
    } | write 644 "$etc/copies.env"
}

targets_write() {
    local daemon targets
    for daemon in "${daemons[@]}"; do
        targets=$(ports_of "$daemon" | sed 's/.*/"127.0.0.1:&"/' | paste -sd ,)
        echo "  {\"targets\": [$targets], \"labels\": {\"daemon\": \"$daemon-svc\"}}"
    done | sed -e '$!s/$/,/' -e '1i[' -e '$a]' | write 644 "$etc/prometheus-targets.json"
}
