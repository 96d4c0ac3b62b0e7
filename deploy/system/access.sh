# shellcheck shell=bash
# The stores' least-privilege users, for an installed service and a private stack alike.
# Needs $root, the folder that holds sql/ and redis/.
: "${root:?}"

digest() {
    printf %s "$1" | sha256sum | cut -d ' ' -f 1
}

# url_password URL
url_password() {
    [[ $1 =~ ^[a-z]+://[^:@/]*:([^@/]*)@ ]] || return 0
    local escaped=${BASH_REMATCH[1]//\\/\\\\}
    printf %b "${escaped//%/\\x}"
}

# with_database URL PROGRAM ARGUMENT...: the password stays off the command line, which all can see.
# Of several hosts it takes the primary, as the daemons do.
with_database() (
    local url=$1
    if [[ $url =~ ^([a-z]+://[^:@/]*):[^@/]*(@.*) ]]; then
        url=${BASH_REMATCH[1]}${BASH_REMATCH[2]}
        PGPASSWORD=$(url_password "$1")
        export PGPASSWORD
    fi
    PGCONNECT_TIMEOUT=10 PGTARGETSESSIONATTRS=read-write "$2" --no-password --dbname "$url" "${@:3}"
)

# sql_run URL NAME: prints the rows of sql/setup/NAME.sql. Without a URL it runs as the
# administrator of this host's server.
sql_run() {
    local options=(--no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1)
    if [[ $1 ]]; then
        with_database "$1" psql "${options[@]}"
    else
        env -C / runuser -u postgres -- psql "${options[@]}"
    fi <"$root/sql/setup/$2.sql"
}

# scram_verifier PASSWORD: what PostgreSQL keeps of it (RFC 5803). Sent in the password's place, it
# keeps that out of the log of a server that logs its statements. psql itself depends on Perl.
scram_verifier() {
    PASSWORD=$1 perl -MDigest::SHA=sha256,hmac_sha256 -MMIME::Base64 -e '
        open my $random, "<:raw", "/dev/urandom" or die;
        read $random, my $salt, 16 or die;
        my ($round, $key) = ($salt . pack("N", 1), "");
        $key ^= $round = hmac_sha256($round, $ENV{PASSWORD}) for 1 .. 4096;
        printf q(SCRAM-SHA-256$4096:%s$%s:%s), map { encode_base64($_, "") }
            $salt, sha256(hmac_sha256("Client Key", $key)), hmac_sha256("Server Key", $key)'
}

# role_make ADMIN-URL ROLE PASSWORD
role_make() {
    local verifier
    verifier=$(scram_verifier "$3") && ROLE=$2 VERIFIER=$verifier sql_run "$1" role
}

# redis_users ADMIN-PASSWORD GEO-PASSWORD TRIP-PASSWORD MARKET-PASSWORD: prints an ACL file, which
# holds no secret.
redis_users() {
    sed -e '/^#/d' -e "s/@ADMIN@/$(digest "$1")/; s/@GEO@/$(digest "$2")/; s/@TRIP@/$(digest "$3")/" \
        -e "s/@MARKET@/$(digest "$4")/" "$root/redis/users.acl"
}
