#!/bin/sh
# Makes this folder's passwords (.env) and private certificates (state/), readable only by you. It overwrites nothing.
set -eu
cd "$(dirname "$0")"
if [ -e .env ] || [ -e state ]; then
    echo "$0: .env or state/ exists already." >&2
    exit 2
fi
if [ "$(id -u)" = 0 ]; then owner=10001:10001; else owner=$(id -u):$(id -g); fi
umask 077
mkdir -p state/data state/service state/triton
echo '[]' >state/data/keys.json

certificate() {
    out=$1
    shift
    openssl req -x509 -nodes -days 825 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout "$out.key" -out "$out.crt" "$@"
}
signed() {
    certificate "state/$1/tls" -subj "/CN=$1" -CA state/ca.crt -CAkey state/ca.key \
        -addext basicConstraints=critical,CA:FALSE -addext "subjectAltName=$2"
    cp state/ca.crt "state/$1/"
}
certificate state/ca -subj "/CN=inbox-triage local CA" -addext keyUsage=critical,keyCertSign
signed service DNS:localhost,IP:127.0.0.1
signed triton DNS:triton
chown -R "$owner" state/data state/service state/triton

cat >.env <<END
OWNER=$owner
POSTGRES_PASSWORD=$(openssl rand -hex 24)
STORE_SECRET_KEY=$(openssl rand -hex 32)
GRAFANA_PASSWORD=$(openssl rand -hex 12)
END
