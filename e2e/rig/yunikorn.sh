#!/usr/bin/env bash
# A real YuniKorn on a real Kubernetes API server, with two nodes of 32 cores and 128 GiB.
# Run it under isolated.sh, after install-yunikorn.sh. DIR is a fresh folder for one run.
#
#   up DIR [FILE]             starts everything; FILE becomes queues.yaml in yunikorn-configs
#   down DIR                  stops everything
#   stop-scheduler DIR
#   start-scheduler DIR
#   job DIR NAME QUEUE [CPU [MEMORY [USER]]]    adds a pod to the application NAME
#   get-config DIR            prints queues.yaml from yunikorn-configs
#   put-config DIR FILE       stores it, as someone with kubectl would; FILE may be -
#   api DIR METHOD PATH       calls the API server as its admin, with JSON from standard input
#
# The scheduler answers at http://127.0.0.1:9080, and its namespace is yunikorn. DIR/kubeconfig is the
# admin's; DIR/console.kubeconfig has only the rights that the Helm chart grants.
set -euo pipefail
rig=$(cd "$(dirname "$0")" && pwd)
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$rig/common.sh"

server=https://127.0.0.1:6443
maps=/api/v1/namespaces/yunikorn/configmaps

api() {
  local body=() type=application/json
  case $1 in
    POST | PUT) body=(--data-binary @-) ;;
    PATCH) body=(--data-binary @-) type=application/merge-patch+json ;;
  esac
  curl --silent --show-error --fail-with-body --max-time 30 --cacert "$dir/certs/apiserver.crt" --request "$1" \
    --header "Authorization: Bearer $(<"$dir/admin.token")" --header "Content-Type: $type" "${body[@]}" "$server$2"
}

create() {
  local answer
  answer=$(api POST "$1") || die "the API server refused: $answer"
}

# account NAME GROUP KUBECONFIG
account() {
  openssl rand -hex 16 >"$dir/$1.token"
  echo "$(<"$dir/$1.token"),$1,$1,$2" >>"$dir/tokens.csv"
  jq -n --arg server "$server" --arg ca "$dir/certs/apiserver.crt" --arg token "$(<"$dir/$1.token")" '{
    apiVersion: "v1", kind: "Config", "current-context": "rig",
    clusters: [{name: "rig", cluster: {server: $server, "certificate-authority": $ca}}],
    users: [{name: "rig", user: {token: $token}}],
    contexts: [{name: "rig", context: {cluster: "rig", user: "rig", namespace: "yunikorn"}}]}' >"$dir/$3"
}

up() {
  [[ -x $yunikorn && -x $kubernetes/bin/kube-apiserver ]] || die "run e2e/rig/install-yunikorn.sh first."
  [[ ! -e $dir/etcd ]] || die "$dir has been used before. Give each run a fresh folder."
  account admin system:masters kubeconfig
  account queuewright consoles console.kubeconfig
  openssl genrsa -out "$dir/accounts.key" 2048 2>/dev/null

  launch "$dir" etcd "$kubernetes/bin/etcd" --data-dir "$dir/etcd" --unsafe-no-fsync \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
    --listen-peer-urls http://127.0.0.1:2380
  await "$dir" etcd curl --fail --max-time 2 http://127.0.0.1:2379/health
  launch "$dir" apiserver "$kubernetes/bin/kube-apiserver" --etcd-servers=http://127.0.0.1:2379 \
    --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none \
    --cert-dir="$dir/certs" --token-auth-file="$dir/tokens.csv" --authorization-mode=RBAC \
    --service-account-key-file="$dir/accounts.key" --service-account-signing-key-file="$dir/accounts.key" \
    --service-account-issuer=https://localhost --disable-admission-plugins=ServiceAccount,TaintNodesByCondition
  await "$dir" apiserver api GET /readyz

  create /api/v1/namespaces <<<'{"metadata": {"name": "yunikorn"}}'
  create /api/v1/namespaces <<<'{"metadata": {"name": "jobs"}}'
  local rbac=/apis/rbac.authorization.k8s.io/v1/namespaces/yunikorn
  jq '.metadata.name = "queuewright"' "$rig/../../deploy/helm/queuewright/role.json" | create $rbac/roles
  create $rbac/rolebindings <<<'{"metadata": {"name": "queuewright"},
    "roleRef": {"kind": "Role", "name": "queuewright"}, "subjects": [{"kind": "User", "name": "queuewright"}]}'
  for node in node-1 node-2; do
    jq -n --arg name $node '{metadata: {name: $name}, status: {allocatable: {cpu: "32", memory: "128Gi", pods: "110"}}}' |
      create /api/v1/nodes
  done
  if (($#)); then put_config "$1"; fi
  start_scheduler
}

has_nodes() {
  curl --fail --max-time 2 http://127.0.0.1:9080/ws/v1/partitions | jq --exit-status '.[0].totalNodes >= 2'
}

start_scheduler() {
  running "$dir" scheduler && return
  launch "$dir" scheduler env -u KUBERNETES_SERVICE_HOST KUBECONFIG="$dir/kubeconfig" NAMESPACE=yunikorn "$yunikorn"
  await "$dir" scheduler has_nodes
}

put_config() {
  local map
  map=$(jq --raw-input --slurp '{metadata: {name: "yunikorn-configs"}, data: {"queues.yaml": .}}' "$1")
  api PATCH $maps/yunikorn-configs <<<"$map" >/dev/null 2>&1 || create $maps <<<"$map"
}

job() {
  jq -n --arg name "$1" --arg queue "$2" --arg cpu "${3:-1}" --arg memory "${4:-2Gi}" --arg user "${5:-etl-bot}" '{
    metadata: {
      generateName: ($name + "-"),
      labels: {applicationId: $name, queue: $queue},
      annotations: {"yunikorn.apache.org/user.info": ({user: $user, groups: ["jobs"]} | tojson)}},
    spec: {
      schedulerName: "yunikorn",
      containers: [{name: "job", image: "none", resources: {requests: {cpu: $cpu, memory: $memory}}}]}}' |
    create /api/v1/namespaces/jobs/pods
}

enter "$@"
shift 2
case $command:$# in
  up:[01]) up "$@" ;;
  down:0) for name in scheduler apiserver etcd; do halt "$dir" $name; done ;;
  stop-scheduler:0) halt "$dir" scheduler ;;
  start-scheduler:0) start_scheduler ;;
  job:[2-5]) job "$@" ;;
  get-config:0) api GET $maps/yunikorn-configs | jq --join-output '.data["queues.yaml"] // ""' ;;
  put-config:1) put_config "$1" ;;
  api:2) api "$@" ;;
  *) usage ;;
esac
