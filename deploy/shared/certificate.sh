# shellcheck shell=bash
# Makes the self-signed certificate of a private stack, and of an installed service that is given none.
# Needs a function named fail.

# certificate_sign CERTIFICATE KEY [HOST]: it is valid for localhost and 127.0.0.1 too. A key that is there
# already is kept, so that a running server never finds a pair that does not match.
certificate_sign() {
    local names=DNS:localhost,IP:127.0.0.1
    if [[ ${3:-} =~ ^[0-9.]+$ ]]; then
        names=IP:$3,$names
    elif [[ ${3:-} ]]; then
        names=DNS:$3,$names
    fi
    [[ -s $2 ]] || openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$2"
    openssl req -x509 -key "$2" -days 825 -subj /CN=Flagfall -addext "subjectAltName=$names" -out "$1.new" ||
        fail "openssl could not make a certificate for ${3:-localhost}"
    mv "$1.new" "$1"
}
