#!/usr/bin/env bash
# api.sh BINARY [OPTION...]: has Schemathesis try a console of its own against the API's description.
# It fails on any 500, and on any answer that the description does not allow. The options go to Schemathesis.
set -euo pipefail
binary=$(realpath "$1")
tools=${QUEUEWRIGHT_SCHEMATHESIS:-${XDG_CACHE_HOME:-$HOME/.cache}/queuewright/schemathesis}
if [[ ! -x $tools/bin/schemathesis ]]; then
  python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet 'schemathesis==4.32.*'
fi
settings=$(realpath "$(dirname "$0")/schemathesis.toml")
work=$(mktemp -d)
cd "$work"
trap 'status=$?; jobs -p | xargs -r kill; wait; ((status == 0)) || grep -A1 -E "ERROR|panicked" log >&2; rm -rf "$work"' EXIT

# The only admin, whom no request can therefore disable.
head -c 18 /dev/urandom | base64 | "$binary" user add admin --role admin --password-stdin
TOKEN=$("$binary" token create admin)
export TOKEN no_proxy=127.0.0.1
"$binary" serve --listen 127.0.0.1:0 >log 2>&1 &
until grep -qs 'running at' log; do kill -0 $! && sleep 0.1 || exit; done
address=$(sed -n 's/.*running at //p' log)

# So that there are changes and revisions to find.
api() { curl --fail-with-body --silent --show-error --output /dev/null --oauth2-bearer "$TOKEN" --json "$2" "$address/api/v1$1"; }
for name in first second third; do
  api /clusters/sample/changes '{"title": "Add", "base": 1, "edits": [{"op": "add", "parent": "root", "name": "'$name'"}]}'
done
api /changes/1/approve '{"version": 1}'

"$tools/bin/schemathesis" --config-file "$settings" run "$address/api/v1/openapi.json" "${@:2}"
