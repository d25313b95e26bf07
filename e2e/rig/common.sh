# What the rig's scripts share. Sourced, not run.
# shellcheck shell=bash disable=SC2034

cache=${XDG_CACHE_HOME:-$HOME/.cache}/queuewright
yunikorn_version=1.9.0
yunikorn=$cache/yunikorn-$yunikorn_version
kubernetes=$cache/kubernetes
# QUEUEWRIGHT_HADOOP picks another release, such as 3.3.6 or 3.5.0.
hadoop_version=${QUEUEWRIGHT_HADOOP:-3.4.1}
hadoop=$cache/hadoop-$hadoop_version

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Prints the script's opening comment.
usage() {
  sed -n '2,/^set /s/^# \?//p' "$0" >&2
  exit 2
}

# need PROGRAM HOW_TO_GET_IT
need() {
  command -v "$1" >/dev/null || die "$1 is not installed. $2"
}

require_isolation() {
  [[ -n ${QUEUEWRIGHT_ISOLATED:-} ]] ||
    die "a real scheduler listens on every interface without authentication, so it only runs under e2e/rig/isolated.sh."
}

# launch DIR NAME COMMAND...: runs it in the background, detached from the caller's pipes and signals.
launch() {
  local files=$1/$2
  shift 2
  setsid "$@" >>"$files.log" 2>&1 </dev/null &
  echo $! >"$files.pid"
}

# An ended process stays a zombie until the namespace's first process collects it.
running() {
  local state
  [[ -f $1/$2.pid ]] && state=$(cut -d' ' -f3 "/proc/$(<"$1/$2.pid")/stat" 2>/dev/null) && [[ $state != Z ]]
}

# halt DIR NAME: SIGKILL, because the API server hangs on SIGTERM and nothing here is worth saving.
halt() {
  if running "$1" "$2"; then kill -KILL "$(<"$1/$2.pid")"; fi
  while running "$1" "$2"; do sleep 0.05; done
  rm -f "$1/$2.pid"
}

# await DIR NAME COMMAND...: waits until the command succeeds, for as long as the process lives.
await() {
  local dir=$1 name=$2 deadline=$((SECONDS + 180))
  shift 2
  until "$@" >/dev/null 2>&1; do
    if ! running "$dir" "$name" || ((SECONDS > deadline)); then
      tail -n 20 "$dir/$name.log" >&2
      die "$name did not start. Its log is $dir/$name.log."
    fi
    sleep 0.2
  done
}

# enter COMMAND DIR [ARGUMENT]...: sets `command`, and `dir` to the run's folder, which it creates.
enter() {
  (($# >= 2)) || usage
  require_isolation
  command=$1
  mkdir -p "$2"
  dir=$(cd "$2" && pwd)
}
