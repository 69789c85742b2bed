#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that `make env` needs, if any is missing.
set -euo pipefail
python=$1
packages=(cmake g++ libusb-1.0-0 libegl-dev libgl-dev libegl-mesa0 libgl1-mesa-dri iproute2)
"$python" -c 'import ensurepip' 2>/dev/null || packages+=(python3-venv)
[ -e "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ] ||
  packages+=(python3-dev)

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt-get. If a step fails, install its own: ${packages[*]}" >&2
  exit 0
fi
missing=()
for package in "${packages[@]}"; do
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
    missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0
as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${missing[@]}"
