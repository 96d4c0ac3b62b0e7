# shellcheck shell=bash
# Makes the users under which the daemons reach PostgreSQL and Redis, for an installed service and a
# private stack alike.
# Needs $root, the folder that holds sql/ and redis/.
: "${root:?}"

digest() {
    local line
    line=$(printf %s "$1" | sha256sum) && echo "${line%% *}"
}

# url_password URL: prints the address's password, with its %XX escapes undone.
url_password() {
    [[ $1 =~ ^[a-z]+://[^:@/]*:([^@/]*)@ ]] || return 0
    local escaped=${BASH_REMATCH[1]//\\/\\\\}
    printf %b "${escaped//%/\\x}"
}

# with_database URL PROGRAM ARGUMENT...: runs one of PostgreSQL's programs against that database.
# The password stays off the command line, which every user can read. If the address lists several
# hosts, the program takes the primary, as the daemons do.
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

# scram_verifier PASSWORD: prints the hash that PostgreSQL stores for it (RFC 5803). Sending the hash
# keeps the password out of the log of a server that logs its statements. Perl is no new dependency,
# since Debian's psql needs it too.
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

# redis_rights DAEMON: prints what its user may do. Until redis/users.acl lists the commands that a
# new daemon needs, it may use any ordinary command on its own keys.
redis_rights() {
    sed -n "s/^user flagfall_$1 on [^ ]* //p" "$root/redis/users.acl" | grep . ||
        echo "~$1:* resetchannels -@all +@connection +@read +@write +@scripting -@dangerous +cluster|slots"
}

# redis_users ADMIN-PASSWORD FUNCTION: prints Redis's ACL file, which holds digests and no secret.
# FUNCTION prints the password of the daemon that it is given. Needs daemons.sh.
redis_users() {
    local daemon
    sed -n "/^user default /s/@ADMIN@/$(digest "$1")/p" "$root/redis/users.acl"
    for daemon in "${redis_daemons[@]:?}"; do
        echo "user flagfall_$daemon on #$(digest "$("$2" "$daemon")") $(redis_rights "$daemon")"
    done
}
