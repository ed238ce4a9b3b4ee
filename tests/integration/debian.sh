#!/usr/bin/env bash
# Builds the Debian package, unpacks it outside the checkout, and uses what it holds. Usage: debian.sh BUILD
set -euo pipefail
trap 'echo "failed at line $LINENO" >&2' ERR
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cpack --config "$1/CPackConfig.cmake" >cpack.log || { cat cpack.log; exit 1; }
dpkg-deb --raw-extract soden_*.deb root
grep -q '^Depends: .*libsodium' root/DEBIAN/control
grep -q 'adduser .*--system' root/DEBIAN/postinst
grep -qx 'Type=notify' root/usr/lib/systemd/system/soden.service
grep -q 'Apache License' root/usr/share/doc/soden/copyright
grep -q 'MIT License' root/usr/share/doc/soden/copyright.preact
export PATH=$work/root/usr/bin:$PATH

[[ $(soden --version) == *"store 2"*"wire 1"* ]]
[[ $(soden demo) == *"http://127.0.0.1:"*"Done."* ]]

soden init --dir node --name ada >/dev/null
cp root/usr/share/soden/soden.toml node/soden.toml
[[ $(soden card --dir node) == soden:my-bank:* ]]

manual=$(zcat root/usr/share/man/man1/soden.1.gz | groff -man -Tascii -P-cbou -ww 2>warnings)
[[ ! -s warnings && $manual == *"soden token create"*"--scope check|write|admin"* ]]

# shellcheck source=/dev/null
source root/usr/share/bash-completion/completions/soden
offered() {
  COMP_WORDS=(soden "$@") COMP_CWORD=$#
  _soden || true
  echo "${COMPREPLY[*]}"
}
[[ $(offered --dir node disp) == dispute ]]
[[ $(offered dispute up) == uphold ]]
[[ $(offered import --dry) == --dry-run ]]
[[ -z $(offered import "") ]]
