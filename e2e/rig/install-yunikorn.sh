#!/usr/bin/env bash
# Installs what yunikorn.sh runs into the user's cache: etcd, the Kubernetes API server and YuniKorn; and Helm.
# Does nothing where they are there already.
set -euo pipefail
rig=$(cd "$(dirname "$0")" && pwd)
# shellcheck source-path=SCRIPTDIR source=common.sh
source "$rig/common.sh"

for program in curl jq openssl ip unshare; do
  need "$program" "On Debian or Ubuntu: apt-get install curl jq openssl iproute2 util-linux"
done
mkdir -p "$cache"

# conda_install FOLDER PACKAGE...
conda_install() {
  need micromamba "It is one file, and installs ${*:2} here. Get it with 'brew install micromamba', or as
https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html describes, then run this again."
  rm -rf "$1"
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

if [[ ! -x $kubernetes/bin/kube-apiserver || ! -x $kubernetes/bin/etcd ]]; then
  echo "Installing etcd and the Kubernetes API server into $kubernetes"
  conda_install "$kubernetes" kubernetes-server=1.34 etcd
fi

if [[ ! -x $cache/helm/bin/helm ]]; then
  echo "Installing Helm into $cache/helm"
  conda_install "$cache/helm" kubernetes-helm
fi

if [[ ! -x $yunikorn ]]; then
  echo "Building YuniKorn $yunikorn_version as $yunikorn, which takes a few minutes"
  PATH=$PATH:$cache/go/bin
  command -v go >/dev/null || conda_install "$cache/go" 'go-nocgo>=1.25'
  shim=github.com/apache/yunikorn-k8shim/pkg
  go build -C "$rig/yunikorn" -ldflags "-X $shim/conf.buildVersion=$yunikorn_version" -o "$yunikorn.part" "$shim/cmd/shim"
  mv "$yunikorn.part" "$yunikorn"
fi
