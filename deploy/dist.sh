#!/usr/bin/env bash
# dist.sh BINARY FOLDER: packs a release archive with its checksum, and tries the binary that comes out of it.
set -euo pipefail
shopt -s nullglob
(($# == 2)) || { echo "usage: dist.sh BINARY FOLDER" >&2 && exit 2; }
root=$(dirname "$0")/..
name=$("$1" --version | tr ' ' -)-$(rustc --print host-tuple)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work/$name/deploy" "$work/unpacked" "$2"
cp -R "$1" "$root"/{README*,CHANGELOG*,LICENSE*,docs} "$work/$name"
cp -R "$root"/deploy/{helm,queuewright.service} "$work/$name/deploy"
cp "$root"/frontend/assets/*-licence*.txt "$work/$name"
tar --create --gzip --sort=name --owner=0 --group=0 --file "$2/$name.tar.gz" --directory "$work" "$name"
(cd "$2" && sha256sum "$name.tar.gz" >"$name.tar.gz.sha256")

tar --extract --file "$2/$name.tar.gz" --directory "$work/unpacked"
"$root/deploy/try-binary.sh" "$work/unpacked/$name/queuewright"
echo "Wrote $2/$name.tar.gz"
