#!/usr/bin/env bash
# try-binary.sh BINARY: has a copy of it do the main job in an empty folder, with nothing of the checkout at hand.
set -euo pipefail
(($# == 1)) || { echo "usage: try-binary.sh BINARY" >&2 && exit 2; }
work=$(mktemp -d)
cp "$1" "$work/queuewright"
cd "$work"
trap 'status=$?; jobs -p | xargs -r kill; wait; ((status == 0)) || cat log >&2; rm -rf "$work"' EXIT

await() {
  for _ in {1..300}; do if "$@"; then return; else sleep 0.1; fi; done
  echo "Gave up waiting for: $*" >&2 && return 1
}
get() { curl --fail --silent --show-error --compressed --noproxy '*' "$address$1" "${@:2}"; }
api() { get "/api/v1$2" --oauth2-bearer "$(<"$1.token")" ${3:+--json "$3"}; }
is_live() { [[ $(api editor /changes/1 | jq -r .state) == live ]]; }

env -i ./queuewright serve --listen 127.0.0.1:0 >log 2>&1 &
await grep -qs 'running at' log
address=$(sed -n 's/.*running at //p' log)
./queuewright healthcheck --listen "${address#http://}"

assets=$(get / | grep -o '/assets/[^"]*')
[[ $assets == *app.wasm* ]]
for asset in $assets; do get "$asset" >/dev/null; done

for role in editor approver; do
  head -c 18 /dev/urandom | base64 | ./queuewright user add $role --role $role --password-stdin
  ./queuewright token create $role >$role.token
done
./queuewright set data/samples/queues.yaml root properties.application.sort.priority disabled >wanted.yaml
./queuewright check wanted.yaml >/dev/null
api editor /clusters/sample/changes "$(jq -Rs '{title: "Try it", base: 1, text: .}' wanted.yaml)" >/dev/null
api approver /changes/1/approve '{"version": 1}' >/dev/null
await is_live
cmp wanted.yaml data/samples/queues.yaml
./queuewright doctor >/dev/null
./queuewright backup backup.db >/dev/null
echo "$(./queuewright --version) serves its pages, and takes a change through review to the file."
