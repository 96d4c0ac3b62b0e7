# shellcheck shell=bash
# The demo city and its fleet, for deploy/up. Needs processes.sh, and the stack's settings exported.
: "${root:?}" "${state:?}"

# The sample ride runs between two junctions of sim/demo/streets.osm.
demo_lat=41.9951 demo_lon=-30.01395
demo_ride='{"pickup":{"lat":'$demo_lat',"lon":'$demo_lon'},"dropoff":{"lat":41.99837,"lon":-30.00881}}'

# demo_token ROLE ID [OPTION]
demo_token() {
    "${bin:?}/flagfall" token --role "$1" --sub "$2" --ttl-s $((30 * 24 * 3600)) "${@:3}"
}

# The token goes in by a pipe, where other users cannot see it.
demo_get() {
    curl -sS --noproxy '*' --max-time 5 -H @- "$FLAGFALL_URL$1" <<<"Authorization: Bearer $operator_token"
}

# import_demo_zone ID OPTION...
import_demo_zone() {
    "$bin/flagfall" zone import --where "id=$1" --grace-s 10 "${@:2}" demo "$1" "$root/sim/demo/zones.geojson" >/dev/null
}

# A city that is there already may have been edited, and is left alone.
import_demo_city() {
    [[ $(demo_get /v1/cities/demo | jq -r .code) == not_found ]] || return 0
    "$bin/flagfall" city import --name 'Port Merrow' --currency EUR --timezone Atlantic/Azores \
        --base 300 --per-km 120 --per-minute 25 --minimum 500 demo "$root/sim/demo/city.geojson" >/dev/null
    import_demo_zone airfield --name 'Merrow Airfield' --kind airport --surcharge 200
    import_demo_zone ferry --name 'Ferry Quay' --kind rank
}

# A map that is there already may be the user's own. The city may be theirs too, somewhere else under the same id.
# The import then finds no street in it, and the stack does without a map.
import_demo_map() {
    [[ $(demo_get /v1/maps/demo | jq -r .code) == not_found ]] || return 0
    local said
    said=$("$bin/flagfall" map import demo "$root/sim/demo/streets.osm" 2>&1) ||
        echo "The demo city is left without a map. ${said##*$'\n'}" >&2
}

demo_cars_show() {
    demo_get "/v1/nearby?lat=$demo_lat&lon=$demo_lon&radius_m=10000" | jq -e '.drivers | length > 0'
}

start_demo() {
    operator_token=$(demo_token operator demo-operator)
    cat >"$state/demo.env" <<EOF
URL=$FLAGFALL_URL
RIDER='Authorization: Bearer $(demo_token rider you)'
OPERATOR='Authorization: Bearer $operator_token'
RIDE='$demo_ride'
EOF
    import_demo_city
    import_demo_map
    is_running demo-fleet || start demo-fleet "$bin/demo-fleet"
    await demo-fleet demo_cars_show
}

# Prints a path quoted for pasting into a shell, and relative if it is below the current folder.
pasteable() {
    local path
    path=$(realpath --relative-base=. "$1")
    [[ $path == */* ]] || path=./$path
    printf %q "$path"
}

print_demo_hint() {
    cat <<EOF

Open Port Merrow, the demo city:

  Console  $(demo_token operator demo-operator --link)
  Rider    $(demo_token rider you --link)
  Driver   $(demo_token driver your-taxi --link)

Or book a ride from here, and follow it to the end (about a minute):

  . $(pasteable "$state/demo.env")
  trip=\$(curl -s "\$URL/v1/ride-requests" -H "\$RIDER" --json "\$RIDE" | jq -r .id)
  curl -N "\$URL/v1/trips/\$trip/stream" -H "\$RIDER"

EOF
}

print_city_hint() {
    echo "The console: $(demo_token operator operator --link)"
    echo "To add a city from a GeoJSON outline:  set -a; . $(pasteable "$state/env"); set +a"
    echo "  $(pasteable "$bin/flagfall") city import my-city FILE --currency USD --timezone America/New_York" \
        "--base 250 --per-km 150 --per-minute 30 --minimum 500"
}
