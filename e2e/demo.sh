#!/usr/bin/env bash
# demo.sh BINARY: real schedulers with a few jobs, and a console connected to them, until Ctrl+C.
# All of it runs in a network of its own; only the console's port is relayed out, through a Unix socket.
set -euo pipefail
e2e=$(cd "$(dirname "$0")" && pwd)
binary=$1
port=${PORT:-8080}

if [[ -z ${QUEUEWRIGHT_ISOLATED:-} ]]; then
  DEMO_DIR=$(mktemp -d)
  export DEMO_DIR
  socat "TCP-LISTEN:$port,bind=127.0.0.1,reuseaddr,fork" "UNIX-CONNECT:$DEMO_DIR/console.sock" 2>/dev/null &
  relay=$!
  trap 'kill $relay 2>/dev/null || true; rm -rf "$DEMO_DIR"' EXIT
  sleep 0.2
  kill -0 $relay 2>/dev/null || { echo "Port $port is taken. Try: make demo PORT=8081" >&2 && exit 1; }
  "$e2e/rig/isolated.sh" "$0" "$binary"
  exit
fi

samples=$e2e/../schema/samples
yunikorn() { "$e2e/rig/yunikorn.sh" "$1" "$DEMO_DIR/yunikorn" "${@:2}"; }

echo "Starting YuniKorn"
yunikorn up "$samples/queues.yaml"
for node in large-{1..6}; do
  jq -n --arg name "$node" '{metadata: {name: $name},
    status: {allocatable: {cpu: "500", memory: "2Ti", pods: "110", "nvidia.com/gpu": "12"}}}' |
    yunikorn api POST /api/v1/nodes >/dev/null
done
yunikorn job nightly-load root.analytics.etl 200 900Gi etl-bot
yunikorn job monthly-close root.analytics.reporting 40 200Gi report-bot
yunikorn job builds root.platform.ci 150 380Gi ci-bot
yunikorn job scoring root.ml.inference 90 500Gi deploy-bot
yunikorn job clickstream root.streaming.ingest 60 240Gi deploy-bot

echo "Starting a ResourceManager for each of YARN's schedulers"
yarn() { "$e2e/rig/yarn.sh" "$2" "$DEMO_DIR/$1" "${@:3}"; }
yarn capacity up capacity "$samples/capacity-scheduler.xml" --port 18088
yarn fair up fair "$samples/fair-scheduler.xml" --port 18188
for scheduler in capacity fair; do
  yarn $scheduler job nightly-load root.production.etl.nightly
  yarn $scheduler job ranking-model root.ml.training
done

# So that retiring a busy queue can be followed to its end.
end_once_stopped() {
  until curl -s http://127.0.0.1:18088/ws/v1/cluster/scheduler |
    jq -e --arg queue "$2" 'any(..; .queuePath? == $queue and .state != "RUNNING")' >/dev/null; do sleep 5; done
  sleep 20
  yarn capacity finish "$1"
}
end_once_stopped ranking-model root.ml.training &

mkdir "$DEMO_DIR/data"
cat >"$DEMO_DIR/data/queuewright.toml" <<TOML
[clusters.spark]
scheduler = "yunikorn"
url = "http://127.0.0.1:9080"
namespace = "yunikorn"
kubeconfig = "$DEMO_DIR/yunikorn/console.kubeconfig"
authors_may_approve = true

[clusters.hadoop]
scheduler = "capacity"
urls = ["http://127.0.0.1:18088"]
user = "yarn"
authors_may_approve = true

[clusters.warehouse]
scheduler = "fair"
urls = ["http://127.0.0.1:18188"]
user = "yarn"
file = "$DEMO_DIR/fair/rm1/fair-scheduler.xml"
authors_may_approve = true
TOML

echo "To see drift on warehouse, edit $DEMO_DIR/fair/rm1/fair-scheduler.xml"
socat "UNIX-LISTEN:$DEMO_DIR/console.sock,fork" "TCP:127.0.0.1:$port" 2>/dev/null &
"$binary" serve --data-dir "$DEMO_DIR/data" --listen "127.0.0.1:$port"
