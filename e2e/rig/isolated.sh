#!/usr/bin/env bash
# isolated.sh COMMAND...: runs the command with a network and processes of its own.
# Real schedulers can then use their fixed ports, nobody else can reach them, and none outlives the command.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$(dirname "$0")/common.sh"

(($#)) || die "usage: isolated.sh COMMAND..."
if [[ -n ${QUEUEWRIGHT_ISOLATED:-} ]]; then exec "$@"; fi

PATH=$PATH:/usr/sbin:/sbin
need unshare "It is part of util-linux, and needs Linux."
need ip "It is part of iproute2."
isolate=(unshare --map-root-user --net --pid --fork --kill-child --mount-proc)
"${isolate[@]}" true ||
  die "this host forbids user namespaces, so real schedulers cannot run here. 'make run' and 'make test' do not need them."

# No proxy can be reached from inside.
unset http_proxy https_proxy all_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY
export QUEUEWRIGHT_ISOLATED=1
# The shell stays as the first process, to collect those that end.
exec "${isolate[@]}" bash -c 'ip link set lo up && "$@"; exit' isolated "$@"
