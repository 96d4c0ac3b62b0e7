# shellcheck shell=bash
# The pages' settings, for an installed service and a private stack alike. Needs a function named fail.

# tiles_conf URL ATTRIBUTION: prints nginx's lines for them. Both go into JSON and nginx's quotes as they are.
tiles_conf() {
    local pattern='^(https?://[A-Za-z0-9.:-]+)/[][A-Za-z0-9{}/._~%?&=@,:+-]*$'
    [[ $1 ]] || return 0
    [[ $1 =~ $pattern ]] || fail "the tile address must look like https://HOST/{z}/{x}/{y}.png"
    echo "set \$flagfall_tile_host \"${BASH_REMATCH[1]}\";"
    echo "set \$flagfall_tiles \"$1\";"
    [[ $2 != *[\"\'\\\$[:cntrl:]]* ]] || fail "the tiles' attribution may have no quote, backslash or \$"
    echo "set \$flagfall_attribution \"$2\";"
}
