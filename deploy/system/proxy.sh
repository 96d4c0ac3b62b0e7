# shellcheck shell=bash
# The certificate and the nginx site of an installed service. Needs host.sh, services.sh, files.sh,
# nginx_limits.sh and shared/nginx.sh.
: "${etc:?}" "${root:?}" "${daemons:?}"

# The link is named to sort last, since nginx makes the first site on a port that port's default.
site=$etc/nginx-site.conf site_link=/etc/nginx/sites-enabled/zz-flagfall
nginx_conf=/etc/nginx/nginx.conf
certificate=${OPTION_CERTIFICATE:-} key=${OPTION_KEY:-}
server_name=${OPTION_SERVER_NAME:-} https_port=${OPTION_HTTPS_PORT:-}

# pair_check CERTIFICATE KEY
pair_check() {
    local ours theirs
    ours=$(openssl x509 -in "$1" -noout -pubkey 2>/dev/null) || fail "$1 is no PEM certificate"
    theirs=$(openssl pkey -in "$2" -passin pass: -pubout 2>/dev/null) || fail "$2 is no PEM key, or has a passphrase"
    [[ $ours == "$theirs" ]] || fail "$2 is not the key of $1"
}

proxy_options_check() {
    tiles=$(tiles_conf "${OPTION_TILE_URL:-}" "${OPTION_TILE_ATTRIBUTION:-}")
    [[ $server_name =~ ^([A-Za-z0-9][A-Za-z0-9.-]*)?$ ]] ||
        fail "--server-name must be a host's name or an IPv4 address"
    [[ $certificate$key ]] || return 0
    [[ $certificate && $key ]] || fail "--certificate and --key go together"
    pair_check "$certificate" "$key"
}

site_name() {
    sed -n 's/^ *server_name \([^ ;]*\).*/\1/p' "$site" | head -n 1
}

site_port() {
    sed -n 's/^ *listen \([0-9]*\) ssl.*/\1/p' "$site" | head -n 1
}

site_address() {
    local address
    address=https://$(site_name):$(site_port)
    echo "${address%:443}"
}

# The site's file is the operator's to edit. After the first time, only the lines of the options given change.
site_write() {
    local text
    if [[ ! -e $site ]]; then
        text=$(<"$root/nginx/site.conf")
        [[ -e /proc/net/if_inet6 ]] || text=$(grep -vF '[::]' <<<"$text")
        text=${text//@LOCAL_PORT@/${local_port:?}}
        write 644 "$site" <<<"${text//@DATA@/"$root"}"
        server_name=${server_name:-$(hostname --fqdn 2>/dev/null || hostname)}
    fi
    [[ -z $server_name ]] || sed -i "s/^\( *server_name \).*;/\1$server_name;/" "$site"
    [[ -z $https_port ]] || sed -i -E "s/^( *listen (\[::\]:)?)[0-9]+ ssl/\1$https_port ssl/" "$site"
}

pages_settings_write() {
    printf '# %s\nFLAGFALL_PUBLIC_URL=%s\n' "${generated:?}" "$(site_address)" | write 644 "$etc/site.env"
    [[ -z $tiles ]] || write 644 "$etc/tiles.conf" <<<"$tiles"
}

# link_to TARGET LINK: the target's own links are not followed, since a renewal may move them.
link_to() {
    [[ $1 -ef $2 ]] || ln -sfn "$(realpath --no-symlinks -- "$1")" "$2"
}

certificate_provide() {
    mkdir -p "$etc/tls"
    if [[ $certificate ]]; then
        link_to "$certificate" "$etc/tls/certificate.pem"
        link_to "$key" "$etc/tls/key.pem"
    elif [[ ! -L $etc/tls/certificate.pem && ! -e $etc/tls/certificate.pem ]]; then
        certificate_sign "$etc/tls/certificate.pem" "$etc/tls/key.pem" "$(site_name)"
    fi
}

# A stopping daemon closes a connection that is idle for 200 ms, and a POST sent at that moment would
# fail. So nginx gives them up sooner; under load they are never idle for that long.
upstreams_write() {
    {
        echo "# ${generated:?}"
        upstreams_conf 'keepalive 128' 'keepalive_timeout 100ms'
    } | write 644 "$etc/nginx-upstreams.conf"
}

site_answers() {
    answers --insecure --connect-to "::127.0.0.1:" "https://$(site_name):$(site_port)/v1" | grep -q urn:flagfall
}

# A site that nginx cannot serve would keep the host's other sites from starting. So from here until
# site_enable has seen it answer, any failure puts back what was there.
site_guard() {
    trap site_withdraw EXIT
    [[ ! -L $site_link ]] || site_was_enabled=true
    [[ -e $site_link ]] || return 0
    site_saved=$(mktemp -d)
    cp -a "$site" "$etc/tls" "$site_saved"
}

nginx_conf_restore() {
    [[ -z ${nginx_conf_saved:-} || $(<"$nginx_conf") == "$nginx_conf_saved" ]] ||
        printf '%s\n' "$nginx_conf_saved" >"$nginx_conf"
}

site_withdraw() {
    if [[ ${site_saved:-} ]]; then
        cp -a --remove-destination "$site_saved"/* "$etc/"
        rm -r "$site_saved"
    fi
    nginx_conf_restore
    [[ ${site_was_enabled:-} ]] || rm -f "$site_link"
    [[ -z ${site_loaded:-} ]] || systemctl reload-or-restart nginx.service || true
}

# Raises nginx's limits, if nginx accepts its file that way.
nginx_fit() {
    nginx_conf_saved=$(<"$nginx_conf")
    nginx_limits_raise "$nginx_conf" "$(nginx_files_max)"
    # The operator may have set these in a file that it includes, and nginx takes each only once.
    nginx -t &>/dev/null || nginx_conf_restore
    [[ $(<"$nginx_conf") == "$nginx_conf_saved" ]] ||
        step "  $nginx_conf now allows $(nginx_directive "$nginx_conf" worker_connections) connections a worker"
}

site_enable() {
    local complaints
    nginx_fit
    ln -sfn "$site" "$site_link"
    if ! complaints=$(nginx -t 2>&1) || [[ $complaints == *"conflicting server name \"$(site_name)\""* ]]; then
        grep -F '[' <<<"$complaints" >&2
        fail "nginx refuses the site, and is left as it was; see --server-name, --https-port and $site"
    fi
    systemctl enable --quiet nginx.service 2>/dev/null
    site_loaded=true
    systemctl reload-or-restart nginx.service || unit_fail nginx.service "did not start"
    await 15 site_answers || fail "nginx does not answer on port $(site_port); see /var/log/nginx/error.log"
    trap - EXIT
    [[ -z ${site_saved:-} ]] || rm -r "$site_saved"
}
