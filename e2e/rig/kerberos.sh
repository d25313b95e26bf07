#!/usr/bin/env bash
# A real MIT Kerberos KDC for the realm RIG.TEST. Run it under isolated.sh. DIR is a fresh folder for one run.
#
#   up DIR      starts it, and writes DIR/krb5.conf, DIR/http.keytab for HTTP/localhost, and
#               DIR/yarn.keytab and DIR/analyst.keytab for those users
#   down DIR
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"
PATH=$PATH:/usr/sbin:/sbin

up() {
  need krb5kdc "On Debian or Ubuntu: apt-get install krb5-kdc krb5-admin-server krb5-user"
  cat >"$dir/krb5.conf" <<END
[libdefaults]
default_realm = RIG.TEST
dns_lookup_kdc = false
dns_canonicalize_hostname = false
rdns = false

[realms]
RIG.TEST = {
  kdc = 127.0.0.1:8800
  kdc_listen = 127.0.0.1:8800
  kdc_tcp_listen = 127.0.0.1:8800
  database_name = $dir/principals
  key_stash_file = $dir/stash
}
END
  export KRB5_CONFIG=$dir/krb5.conf KRB5_KDC_PROFILE=$dir/krb5.conf
  {
    kdb5_util create -s -P "$(openssl rand -hex 16)"
    for principal in HTTP/localhost yarn analyst; do
      name=${principal%/*}
      kadmin.local addprinc -randkey $principal
      kadmin.local ktadd -k "$dir/${name,,}.keytab" $principal
    done
  } >>"$dir/kdc.log"
  launch "$dir" kdc krb5kdc -n
  await "$dir" kdc kinit -k -t "$dir/yarn.keytab" -c MEMORY: yarn
}

(($# == 2)) || die "usage: kerberos.sh up|down DIR"
require_isolation
dir=$(cd "$2" && pwd)
case $1 in
  up) up ;;
  down) halt "$dir" kdc ;;
  *) die "usage: kerberos.sh up|down DIR" ;;
esac
