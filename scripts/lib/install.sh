# shellcheck shell=sh disable=SC2154 # common.sh sets $cache.
# Installs what a script lacks, and says so.

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif has sudo; then
    sudo "$@"
  elif has doas; then
    doas "$@"
  else
    die "run this as root, then try again: $*"
  fi
}

package_manager() {
  for manager in apt-get dnf pacman zypper apk brew pkgin pkg_add pkg; do
    if has "$manager"; then
      echo "$manager"
      return
    fi
  done
}

# package_name MANAGER DEBIAN-NAME: the package's name on this system.
package_name() {
  case $1:$2 in
  apt-get:*) echo "$2" ;;
  apk:build-essential) echo build-base ;;
  *:build-essential) echo gcc ;;
  dnf:ninja-build | pkgin:ninja-build) echo ninja-build ;;
  *:ninja-build) echo ninja ;;
  dnf:check | zypper:check) echo check-devel ;;
  apk:check) echo check-dev ;;
  *) echo "$2" ;;
  esac
}

# install_packages DEBIAN-NAME...
install_packages() {
  manager=$(package_manager)
  [ -n "$manager" ] || die "no known package manager; install these and try again: $*"
  for package; do
    shift
    set -- "$@" "$(package_name "$manager" "$package")"
  done
  say "Installing with $manager: $*"
  case $manager in
  apt-get)
    # One unreachable source must not stop an install from the others.
    as_root apt-get -qq -o DPkg::Lock::Timeout=300 update || true
    quietly as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get -qy -o DPkg::Lock::Timeout=300 --no-install-recommends install "$@"
    ;;
  dnf | zypper) as_root "$manager" install -y "$@" ;;
  pkg) as_root env ASSUME_ALWAYS_YES=yes pkg install "$@" ;; # illumos's has no -y, and never asks.
  pacman) as_root pacman -S --needed --noconfirm "$@" ;;
  apk) as_root apk add "$@" ;;
  brew) brew install "$@" ;;
  pkgin) as_root pkgin -y install "$@" ;;
  pkg_add) as_root pkg_add -I "$@" ;;
  esac
}

# need COMMAND[:PACKAGE]...: installs the package of each command that is missing.
need() {
  for wanted; do
    shift
    has "${wanted%%:*}" || set -- "$@" "${wanted#*:}"
  done
  [ $# -eq 0 ] || install_packages "$@"
}

# need_debian PACKAGE...: for the stages that are tied to Debian's packages.
need_debian() {
  has dpkg-query || die "this stage needs Debian or a derivative, for: $*"
  for wanted; do
    shift
    dpkg-query -W -f '${Status}' "$wanted" 2>/dev/null | grep -q 'ok installed' ||
      set -- "$@" "$wanted"
  done
  [ $# -eq 0 ] || install_packages "$@"
}

need_compiler() {
  need "${CC:-cc}:build-essential" cmake ninja:ninja-build
}

need_check() {
  need pkg-config:pkgconf
  pkg-config --exists check || install_packages check
}

# need_conda NAME [COMPANION...]: installs a pinned conda-forge package as $cache/NAME.
need_conda() (
  name=$1
  shift
  case $name in
  julia) package=julia version=1.12 ;;
  libuv) package=libuv version=1.52.1 ;;
  node) package=nodejs version=26 ;;
  quickjs) package=quickjs version=2025 ;;
  uvloop) package=uvloop version=0.22.1 ;;
  zig) package=zig version=0.15.2 ;;
  esac
  ls "$cache/$name/conda-meta/$package-$version"*.json >/dev/null 2>&1 && return
  for manager in micromamba mamba conda; do
    has "$manager" || continue
    say "Installing $package $version from conda-forge into $cache/$name"
    quietly "$manager" create -y -p "$cache/$name" --override-channels -c conda-forge \
      "$package=$version" "$@"
    return
  done
  die "$package $version comes from conda-forge: install micromamba, mamba or conda"
)

# need_source PACKAGE: unpacks a Debian source package as $cache/source/PACKAGE. It keeps package
# lists of its own, so the system's need no deb-src line and are left as they are.
need_source() (
  [ -d "$cache/source/$1" ] && return
  need_debian dpkg-dev
  say "Fetching Debian's source of $1 into $cache/source/$1"
  work=$cache/source/apt
  mkdir -p "$work/lists/partial" "$work/cache/archives/partial"
  cd "$work" || exit
  # shellcheck disable=SC2016 # These are apt's variables.
  apt-get indextargets --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' \
    "Codename: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" |
    sort -u | sed 's/^/deb-src /' >sources.list
  package=$1
  set -- -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- \
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache"
  quietly apt-get "$@" update
  quietly apt-get "$@" source "$package"
  mv "$package"-*/ "$cache/source/$package"
)

# unpack_debian PACKAGE NAME: unpacks a package as $cache/NAME, without installing it.
unpack_debian() (
  say "Unpacking Debian's $1 into $cache/$2"
  mkdir -p "$cache/$2"
  cd "$cache/$2" || exit
  quietly apt-get download "$1"
  dpkg-deb -x "$1"_*.deb .
  rm "$1"_*.deb
)

# Installing Debian's package would start a name server on this machine.
need_named() {
  has named && return
  install_packages bind9-libs
  unpack_debian bind9 bind
}

# Installing it would put libuv's headers where a build could take them for xuv's.
need_static_libuv() {
  [ -d "$cache/libuv-static/usr" ] && return
  as_root apt-get -qq -o DPkg::Lock::Timeout=300 update || true
  unpack_debian libuv1-dev libuv-static
}
