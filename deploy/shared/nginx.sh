# shellcheck shell=bash
# The parts of nginx's configuration that an installed service and a private stack both write.
# Needs daemons.sh, and functions named fail and ports_of.
: "${daemons:?}"

# upstreams_conf DIRECTIVE...: prints an upstream for each daemon, with these directives in each.
# With max_fails, nginx would still shun one restarted copy when the next one's turn came.
# api.conf names every daemon, so one that is not set up yet gets the port that it will have.
upstreams_conf() {
    local daemon ports
    for daemon in "${daemons[@]}"; do
        echo "upstream flagfall_$daemon {"
        mapfile -t ports < <(ports_of "$daemon")
        printf '    server 127.0.0.1:%s max_fails=0;\n' "${ports[@]:-${daemon_installed_port[$daemon]:?}}"
        printf '    %s;\n' 'keepalive_requests 1000000' "$@"
        echo '}'
    done
}

# tiles_conf URL ATTRIBUTION: prints the lines that give the pages' maps their tiles. Both values go
# unescaped into JSON and into nginx's quotes, so any character that would need escaping is refused.
tiles_conf() {
    local pattern='^(https?://[A-Za-z0-9.:-]+)/[][A-Za-z0-9{}/._~%?&=@,:+-]*$'
    [[ $1 ]] || return 0
    [[ $1 =~ $pattern ]] || fail "the tile address must look like https://HOST/{z}/{x}/{y}.png"
    echo "set \$flagfall_tile_host \"${BASH_REMATCH[1]}\";"
    echo "set \$flagfall_tiles \"$1\";"
    [[ $2 != *[\"\'\\\$[:cntrl:]]* ]] || fail "the tiles' attribution may have no quote, backslash or \$"
    echo "set \$flagfall_attribution \"$2\";"
}
