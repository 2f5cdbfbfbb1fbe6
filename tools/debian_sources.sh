#!/usr/bin/env bash
# usage: debian_sources.sh FOLDER
# Unpacks Debian's source packages of the dependencies there, for -DINFERDIAG_SOURCES. It leaves apt's own state alone.
set -euo pipefail
mkdir -p "$1/.apt/lists/partial"
cd "$1"

declare -A packages=([absl]=abseil [CLI11]=cli11 [GTest]=googletest [nlohmann_json]=nlohmann-json3 [re2]=re2
  [simdjson]=simdjson [yaml-cpp]=yaml-cpp [zlib]=zlib [bzip2]=bzip2 [libarchive]=libarchive [xz]=xz-utils [zstd]=libzstd)
apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/.apt/sources.list" -o Dir::Etc::SourceParts=-
  -o "Dir::State::Lists=$PWD/.apt/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o APT::Sandbox::User=)

# The base suite, which each point release brings up to date. Not every mirror has the others' sources.
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
  grep -Ev -- '-(backports|security|updates) ' | sort -u >.apt/sources.list
"${apt[@]}" update
for name in "${!packages[@]}"; do
  [[ ! -d $name ]] || continue
  (cd .apt && "${apt[@]}" source --download-only --only-source "${packages[$name]}")
  dpkg-source -q --no-copy -x ".apt/${packages[$name]}"_*.dsc "$name" 2>&1 | sed '/^gpgv: /d' # apt has checked it.
done

# Debian leaves out RE2's generated tables. They are made from its package unicode-data.
make -s -C re2 REBUILD_TABLES=1 re2/{perl_groups,unicode_casefold,unicode_groups}.cc

# It is only headers, so the binary package is its source.
if [[ ! -d utfcpp ]]; then
  (cd .apt && apt-get -qq -o APT::Sandbox::User= download libutfcpp-dev && dpkg-deb -x libutfcpp-dev_*.deb utfcpp)
  mkdir utfcpp
  cp -rL "$(dirname "$(find .apt/utfcpp -type f -name utf8.h)")" utfcpp/source
  cp .apt/utfcpp/usr/share/doc/libutfcpp-dev/copyright utfcpp/LICENSE
fi
