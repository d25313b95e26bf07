#!/usr/bin/env bash
# Installs what yarn.sh runs into the user's cache: the jars of a ResourceManager, and yarn/Lab.java compiled.
# Does nothing where they are there already. QUEUEWRIGHT_HADOOP picks the release.
set -euo pipefail
rig=$(cd "$(dirname "$0")" && pwd)
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$rig/common.sh"

for program in curl jq ip unshare javac; do
  need "$program" "On Debian or Ubuntu: apt-get install curl jq iproute2 util-linux openjdk-17-jdk-headless"
done

if [[ ! -d $hadoop ]]; then
  need mvn "On Debian or Ubuntu: apt-get install maven"
  echo "Installing Hadoop $hadoop_version into $hadoop"
  mvn --quiet --batch-mode --file "$rig/yarn/pom.xml" -Dhadoop.version="$hadoop_version" \
    dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$hadoop.part"
  mv "$hadoop.part" "$hadoop"
fi

if ! cmp --silent "$rig/yarn/Lab.java" "$hadoop/lab/Lab.java"; then
  javac -proc:none -nowarn -cp "$hadoop/*" -d "$hadoop/lab" "$rig/yarn/Lab.java"
  cp "$rig/yarn/Lab.java" "$hadoop/lab/"
fi
