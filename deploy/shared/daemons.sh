# shellcheck shell=bash
# Reads the table of daemons, deploy/daemons.txt, which explains its columns. A daemon goes by its
# short name here: "geo" for geo-svc.

# In the order in which they start.
daemons=() redis_daemons=()
# Each maps a daemon to its value in one column.
declare -A daemon_port daemon_second_port daemon_installed_port daemon_paths

# shellcheck disable=SC2034 # the scripts that load this one use the columns
daemons_read() {
    local name port second installed redis paths
    while read -r name port second installed _ redis _ paths; do
        [[ $name && $name != \#* ]] || continue
        daemons+=("$name")
        [[ $redis == no ]] || redis_daemons+=("$name")
        daemon_port[$name]=$port daemon_second_port[$name]=$second
        daemon_installed_port[$name]=$installed daemon_paths[$name]=$paths
    done
}

daemons_read <"${BASH_SOURCE[0]%/*}/../daemons.txt"
