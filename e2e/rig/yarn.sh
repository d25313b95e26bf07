#!/usr/bin/env bash
# A real YARN ResourceManager, with two nodes of 50 cores and 50 GiB.
# Run it under isolated.sh, after install-yarn.sh. DIR is a fresh folder for one run.
#
#   up DIR capacity|fair FILE [OPTION]...    starts it with the queues in FILE
#       --port N                its web port, by default 8088. It also takes the next 19
#       --store file            for Capacity: no mutation API, so it needs `refresh`
#       --ha                    a second ResourceManager, on standby, ten ports further on
#       --kerberos KDC          demands SPNEGO at http://localhost:8088; KDC is the folder of a running kerberos.sh
#   down DIR                    stops everything
#   stop-scheduler DIR
#   start-scheduler DIR
#   job DIR NAME QUEUE [USER]   runs an application with three containers of 2 GiB
#   finish DIR NAME             ends it
#   refresh DIR                 runs `yarn rmadmin -refreshQueues`
#   fail-over DIR               makes the standby active
#   node DIR healthy|unhealthy  sets the health of the second node
#   api DIR METHOD PATH         calls PATH under /ws/v1/cluster as the admin, with JSON from standard input
#
# It answers at http://127.0.0.1:8088, and its admin is the user yarn. It reads DIR/rm1/capacity-scheduler.xml or
# DIR/rm1/fair-scheduler.xml; the second of a pair reads DIR/rm2.
set -euo pipefail
rig=$(cd "$(dirname "$0")" && pwd)
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$rig/common.sh"

# These start the JVM sooner, and leave the cores to the tests.
java=(java -Drig.log=INFO -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1g --add-opens=java.base/java.lang=ALL-UNNAMED)

classpath() {
  echo "$dir/$1:$rig/yarn:$hadoop/lab:$hadoop/*"
}

managers() {
  for folder in "$dir"/rm?; do echo "${folder##*/}"; done
}

url() {
  local host=127.0.0.1
  [[ ! -d $dir/kdc ]] || host=localhost
  echo "http://$host:$(<"$dir/$1/port")"
}

# With a ticket for the admin, where one is demanded.
curl() {
  if [[ ! -d $dir/kdc ]]; then command curl "$@"; return; fi
  KRB5_CONFIG=$dir/kdc/krb5.conf KRB5_CLIENT_KTNAME=$dir/kdc/yarn.keytab KRB5CCNAME=MEMORY: command curl --negotiate --user : "$@"
}

# call USER METHOD PATH
call() {
  local body=() separator='?'
  [[ $2 == GET ]] || body=(--data-binary @-)
  [[ $3 != *\?* ]] || separator='&'
  curl --silent --show-error --fail-with-body --max-time 60 --request "$2" "${body[@]}" \
    --header 'Content-Type: application/json' --header 'Accept: application/json' \
    "$(url "$(<"$dir/active")")/ws/v1/cluster/$3${separator}user.name=$1"
}

rmadmin() {
  HADOOP_USER_NAME=yarn "${java[@]}" -cp "$(classpath "$(<"$dir/active")")" -Drig.log=OFF \
    org.apache.hadoop.yarn.client.cli.RMAdminCLI "$@"
}

# Turns lines of KEY=VALUE into a Hadoop property file.
properties() {
  echo '<configuration>'
  sed -E 's|^([^=]*)=(.*)|  <property><name>\1</name><value>\2</value></property>|'
  echo '</configuration>'
}

# addresses PORT SUFFIX
addresses() {
  local port=$1 service
  for service in webapp. '' scheduler. resource-tracker. admin.; do
    echo "yarn.resourcemanager.${service}address$2=127.0.0.1:$((port++))"
  done
}

# site NAME
site() {
  cat <<END
yarn.resourcemanager.hostname=127.0.0.1
yarn.resourcemanager.bind-host=127.0.0.1
yarn.node-attribute.fs-store.root-dir=file://$dir/$1/attributes
yarn.acl.enable=true
yarn.admin.acl=yarn
yarn.am.liveness-monitor.expiry-interval-ms=21600000
yarn.resourcemanager.connect.max-wait.ms=2000
yarn.resourcemanager.connect.retry-interval.ms=500
END
  if [[ $scheduler == fair ]]; then
    echo yarn.resourcemanager.scheduler.class=org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler
    echo "yarn.scheduler.fair.allocation.file=$dir/$1/fair-scheduler.xml"
  else
    echo "yarn.scheduler.configuration.store.class=$store"
    echo "yarn.scheduler.configuration.fs.path=file://$dir/store"
  fi
  if ((${#names[@]} == 1)); then addresses "$port" ''; return; fi
  addresses "$port" .rm1
  addresses $((port + 10)) .rm2
  cat <<END
yarn.resourcemanager.ha.enabled=true
yarn.resourcemanager.ha.automatic-failover.enabled=false
yarn.resourcemanager.ha.rm-ids=rm1,rm2
yarn.resourcemanager.ha.id=$1
yarn.resourcemanager.cluster-id=rig
END
}

spnego() {
  [[ -d $dir/kdc ]] || return 0
  cat <<END

hadoop.http.filter.initializers=org.apache.hadoop.security.AuthenticationFilterInitializer
hadoop.http.authentication.type=kerberos
hadoop.http.authentication.kerberos.principal=HTTP/localhost@RIG.TEST
hadoop.http.authentication.kerberos.keytab=$dir/kdc/http.keytab
hadoop.http.authentication.kerberos.name.rules=DEFAULT
END
}

up() {
  [[ -f $hadoop/lab/Lab.class ]] || die "run e2e/rig/install-yarn.sh first."
  [[ ! -e $dir/rm1 ]] || die "$dir has been used before. Give each run a fresh folder."
  local scheduler=$1 file=$2 port=8088 store=fs names=(rm1) index
  [[ $scheduler == capacity || $scheduler == fair ]] || usage
  shift 2
  while (($#)); do
    case $1 in
      --port) port=$2 && shift ;;
      --store) store=$2 && shift ;;
      --kerberos) ln -s "$2" "$dir/kdc" && shift ;;
      --ha) names=(rm1 rm2) ;;
      *) usage ;;
    esac
    shift
  done
  for index in "${!names[@]}"; do
    local name=${names[index]}
    mkdir "$dir/$name"
    echo $((port + 10 * index)) >"$dir/$name/port"
    cat "$file" >"$dir/$name/$scheduler-scheduler.xml"
    site "$name" | properties >"$dir/$name/yarn-site.xml"
    properties >"$dir/$name/core-site.xml" <<END
hadoop.tmp.dir=$dir/$name/tmp$(spnego)
hadoop.security.group.mapping=org.apache.hadoop.security.NullGroupsMapping
hadoop.user.group.static.mapping.overrides=dr.who=;yarn=platform;etl-bot=data-eng;analyst=analysts;researcher=researchers
END
  done
  echo rm1 >"$dir/active"
  start_scheduler
}

has_nodes() {
  call yarn GET metrics | jq --exit-status '.clusterMetrics | .activeNodes + .unhealthyNodes >= 2 and .totalMB > 0'
}

start_scheduler() {
  running "$dir" rm1 && return
  # One after the other, since the first to start fills the store that they share.
  for name in $(managers); do
    launch "$dir" "$name" env HADOOP_USER_NAME=yarn "${java[@]}" -Djava.io.tmpdir="$dir/$name" \
      -Djava.security.krb5.conf="$dir/kdc/krb5.conf" -cp "$(classpath "$name")" Lab "$dir/unhealthy"
    await "$dir" "$name" is_started "$name"
  done
  if [[ -d $dir/rm2 ]]; then activate "$(<"$dir/active")"; fi
  await "$dir" "$(<"$dir/active")" has_nodes
}

is_started() {
  curl --fail --max-time 30 "$(url "$1")/ws/v1/cluster/info" | jq --exit-status '.clusterInfo.state == "STARTED"'
}

activate() {
  echo "$1" >"$dir/active"
  rmadmin -transitionToActive "$1" 2>>"$dir/rmadmin.log" || die "$1 did not become active. See $dir/rmadmin.log."
}

fail_over() {
  local old
  old=$(<"$dir/active")
  rmadmin -transitionToStandby "$old" 2>>"$dir/rmadmin.log"
  activate "$(managers | grep -v "$old")"
  await "$dir" "$(<"$dir/active")" has_nodes
}

has_left() {
  call yarn GET "apps/$1/state" | jq --exit-status --arg states "$2" '.state | test($states) | not'
}

job() {
  local user=${3:-yarn} id answer
  id=$(call "$user" POST apps/new-application </dev/null | jq --raw-output '.["application-id"]')
  answer=$(jq -n --arg id "$id" --arg name "$1" --arg queue "$2" '{"application-id": $id, "application-name": $name,
    queue: $queue, "unmanaged-AM": true, "am-container-spec": {}, resource: {memory: 1024, vCores: 1}}' |
    call "$user" POST apps) || die "the ResourceManager refused: $answer"
  echo "$id" >"$dir/$1.job"
  await "$dir" "$(<"$dir/active")" has_left "$id" 'NEW|SUBMITTED'
  has_left "$id" FAILED >/dev/null || die "$1 failed: $(call yarn GET "apps/$id" | jq --raw-output .app.diagnostics)"
}

finish() {
  call yarn PUT "apps/$(<"$dir/$1.job")/state" <<<'{"state": "KILLED"}' >/dev/null
}

enter "$@"
shift 2
case $command:$# in
  up:[2-9]) up "$@" ;;
  down:0 | stop-scheduler:0) for name in $(managers); do halt "$dir" "$name"; done ;;
  start-scheduler:0) start_scheduler ;;
  job:[23]) job "$@" ;;
  finish:1) finish "$1" ;;
  refresh:0) rmadmin -refreshQueues ;;
  fail-over:0) fail_over ;;
  node:1) if [[ $1 == unhealthy ]]; then touch "$dir/unhealthy"; else rm -f "$dir/unhealthy"; fi ;;
  api:2) call yarn "$@" ;;
  *) usage ;;
esac
