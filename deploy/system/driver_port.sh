# shellcheck shell=bash
# Chooses the driver port of an installed service, and writes it into geo-svc's settings.
# Needs host.sh, services.sh, files.sh and proxy.sh.
: "${etc:?}" "${daemons:?}"

default_driver_port=8443
# The certificate and its key in one file, which flagfall-certificate.service keeps up to date.
driver_pair=/run/flagfall-tls/geo-svc/pair.pem

# Prints the port, or nothing if there is none.
driver_port() {
    setting geo-svc DRIVER_PORT | sed '/^0$/d'
}

# port_owner PORT: prints what keeps geo-svc from taking that port, if anything does.
port_owner() {
    local daemon first nginx_port=${https_port:-$(site_port 2>/dev/null)}
    for daemon in "${daemons[@]}"; do
        first=${daemon_installed_port[$daemon]:?}
        (($1 < first || $1 >= first + ${copies:?})) || { echo "$daemon-svc" && return; }
    done
    if (($1 == ${nginx_port:-443} || $1 == ${local_port:?})); then
        echo nginx
    elif (($1 == ${redis_port:?})); then
        echo Redis
    elif [[ $1 != "$(driver_port)" ]] && grep -qsE ":$(printf %04X "$1") [0:]+ 0A " /proc/net/tcp{,6}; then
        echo "another program"
    fi
}

# Sets chosen_driver_port, to nothing for none. Only a host's first setup opens the port unasked: an upgrade
# must not put a new public port on a host whose operator has not planned for one.
driver_port_choose() {
    local owner port=${OPTION_DRIVER_PORT:-$(setting geo-svc DRIVER_PORT)}
    chosen_driver_port=
    if [[ -z $port && ! -e $etc/copies.env ]]; then
        owner=$(port_owner $default_driver_port)
        [[ $owner ]] || chosen_driver_port=$default_driver_port
        [[ -z $owner ]] || step "  There will be no driver port, since $owner has port $default_driver_port"
    elif [[ ${port:-0} != 0 ]]; then
        if [[ ! $port =~ ^[1-9][0-9]{3,4}$ ]] || ((port < 1024 || port > 65535)); then
            fail "--driver-port must be 0 for none, or from 1024 to 65535, since geo-svc has no privileges"
        fi
        owner=$(port_owner "$port")
        [[ -z $owner ]] || fail "port $port cannot be both the driver port and $owner's; see --driver-port"
        chosen_driver_port=$port
    fi
}

driver_port_write() {
    local everywhere=::
    [[ -e /proc/net/if_inet6 ]] || everywhere=0.0.0.0
    [[ $chosen_driver_port == "$(driver_port)" ]] || sed -i '/^\s*FLAGFALL_DRIVER_PORT\s*=/d' "$etc/geo-svc.env"
    setting_add geo-svc DRIVER_PORT "${chosen_driver_port:-0}"
    setting_add geo-svc DRIVER_LISTEN "$everywhere"
    setting_add geo-svc DRIVER_CERTIFICATE "$driver_pair"
    setting_add geo-svc DRIVER_KEY "$driver_pair"
}

# Returns once geo-svc can read the certificate that nginx has now.
driver_certificate_refresh() {
    systemctl restart flagfall-certificate.service 2>/dev/null ||
        unit_fail flagfall-certificate.service "cannot give geo-svc the certificate"
}

driver_port_hint() {
    if [[ $(driver_port) ]]; then
        echo "Let drivers' phones through your firewall to the driver port, https://$(site_name):$(driver_port)"
    else
        echo "Serve a large fleet with less CPU, on a port of its own:  sudo flagfall setup --driver-port PORT"
    fi
}
