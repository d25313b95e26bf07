#!/usr/bin/env bash
# install.sh build|test|api|rig|kerberos|demo|bench: installs what that needs and this machine lacks.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PATH:$HOME/.cargo/bin:/usr/sbin:/sbin

have() { command -v "$1" >/dev/null; }

# system_packages PROGRAM:DEBIAN_PACKAGE...
system_packages() {
  local pair missing=() sudo=()
  for pair; do have "${pair%:*}" || missing+=("${pair#*:}"); done
  ((${#missing[@]})) || return 0
  have apt-get || { echo "Install these with your package manager, then try again: ${missing[*]}" >&2 && exit 1; }
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update --quiet
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
}

rust() {
  if ! have cargo; then
    system_packages curl:curl
    curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --no-modify-path
  fi
  local needed found
  needed=$(sed -n 's/^rust-version = "1\.\(.*\)"/\1/p' Cargo.toml)
  found=$(rustc --version | cut -d. -f2)
  ((found >= needed)) || { echo "Rust 1.$needed or later is needed, and this is 1.$found. Run 'rustup update'." >&2 && exit 1; }
  [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]] || rustup target add wasm32-unknown-unknown
}

case ${1:-} in
  build)
    system_packages cc:build-essential
    rust
    ;;
  test)
    { cargo clippy --version && cargo fmt --version; } >/dev/null 2>&1 || rustup component add clippy rustfmt
    system_packages node:nodejs npm:npm shellcheck:shellcheck openssl:openssl
    [[ -n ${CHROMIUM:-} ]] || have chromium-browser || have google-chrome || system_packages chromium:chromium
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
    ;;
  api)
    system_packages curl:curl jq:jq python3:python3
    python3 -c 'import ensurepip' 2>/dev/null || system_packages python3-venv:python3-venv
    ;;
  rig) system_packages curl:curl jq:jq openssl:openssl ip:iproute2 unshare:util-linux javac:default-jdk-headless mvn:maven ;;
  kerberos)
    system_packages krb5kdc:krb5-kdc kadmin.local:krb5-admin-server kinit:krb5-user krb5-config:libkrb5-dev
    [[ $(ldconfig -p) == *libclang-[0-9]* ]] || system_packages libclang:libclang-dev
    ;;
  bench) system_packages /usr/bin/time:time ;;
  demo) system_packages socat:socat ;;
  *) echo "usage: install.sh build|test|api|rig|kerberos|demo|bench" >&2 && exit 2 ;;
esac
