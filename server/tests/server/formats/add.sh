#!/usr/bin/env bash
# add.sh BINARY: has it write a database, and keeps that here with what the API shows of it, named after its format.
set -euo pipefail
binary=$(realpath "$1")
here=$(cd "$(dirname "$0")" && pwd)
format=$(find "$here/../../../../migrations" -name '*.sql' -printf '%f\n' | sort | tail -n 1 | cut -d_ -f1)
# Approvals are bound to the file's path, so formats.rs declares the same one.
work=/tmp/queuewright-format
mkdir $work
cd $work
trap 'jobs -p | xargs -r kill; wait; rm -rf $work' EXIT
export QUEUEWRIGHT_DATA_DIR=.

printf '[clusters.main]\nscheduler = "yunikorn"\nfile = "%s"\n' $work/queues.yaml >queuewright.toml
printf 'partitions:\n  - name: default\n    queues:\n      - name: root # für alle\n        submitacl: "*"\n' >queues.yaml
for role in admin editor approver; do
  echo 'correct horse' | "$binary" user add $role --role $role --password-stdin
  "$binary" token create $role >$role.token
done
"$binary" serve --listen 127.0.0.1:0 >log 2>&1 &
until grep -qs 'running at' log; do kill -0 $! && sleep 0.1 || exit; done
address=$(sed -n 's/.*running at //p' log)

# api USER METHOD PATH [BODY]
api() { curl --fail-with-body --silent --show-error --oauth2-bearer "$(<"$1.token")" --request "$2" ${4:+--json "$4"} "$address/api/v1$3"; }
propose() { api editor POST /clusters/main/changes '{"title": "Add '"$1"'", "base": '"$2"', "edits": [{"op": "add", "parent": "root", "name": "'"$1"'"}]}'; }
{
  api admin PUT /clusters/main/policy '{"risky_approvals": 1, "settling_seconds": 0}'
  api admin PATCH /clusters/main/health/settings '{"retention_days": 400}'
  api admin PATCH /users/2 '{"cluster_roles": {"main": "approver"}, "groups": ["etl"]}'
  propose batch 1
  api approver POST /changes/1/comments '{"text": "Looks right."}'
  api approver POST /changes/1/approve '{"version": 1}'
  until api admin GET /changes/1 | jq --exit-status '.state == "live"'; do sleep 0.1; done
  propose rejected 2
  api approver POST /changes/2/reject '{"version": 1, "comment": "Not now."}'
  propose open 2
  api admin PUT /clusters/main/draft '{"base": 2, "serial": 0, "window": "one", "text": "# Half done.\n"}'
} >/dev/null

for path in /users /audit /tokens?everyone=true /changes/{1,2,3} \
  /clusters/main/{config,draft,policy,health/settings,revisions,revisions/1,revisions/2}; do
  api admin GET "$path" | jq --arg path "$path" '{($path): .}'
done | jq --slurp --compact-output add >"$here/$format.json"
"$binary" backup - | gzip --best >"$here/$format.db.gz"
