# Source this to run a Windows Python on Debian, under Wine: `windows SECONDS python ARGUMENTS`.
# The first use needs micromamba and fills about 3 GB of the cache folder. The caller gets its
# own X server, and the Windows programs end when it does.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache="${XDG_CACHE_HOME:-$HOME/.cache}/hitl-desktop-ci/windows"
site_packages="$cache/python/Lib/site-packages"

export WINEPREFIX="$cache/prefix" WINEARCH=win64 WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEPATH="Z:$cache/python;Z:$cache/python/Library/bin"
# No offer to download Mono, no entries in the Linux menu, and no crash dialog to wait at.
export WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;mscms=n;ucrtbase=n,b'
export ORT_DISABLE_TELEMETRY=1
unset PYTHONPATH

# Wine gives a program its standard streams only if they are pipes. A process that the program
# leaves behind keeps its pipe open, so the relay gets five seconds more and no longer.
windows() {
    local output relay status=0
    exec {output}> >(exec cat {lock}>&-)
    relay=$!
    : | timeout --kill-after=10 "$1" wine "${@:2}" >&"$output" 2>&1 {lock}>&- || status=$?
    exec {output}>&-
    timeout 5 tail --pid "$relay" --sleep-interval 0.1 -f /dev/null || kill "$relay"
    return "$status"
}

install_debian_packages() {
    local packages=(wine wine64 binutils-mingw-w64-x86-64 nsis xvfb xdotool fonts-dejavu-core)
    [ "$(dpkg-query -Wf '${db:Status-Status}\n' "${packages[@]}" 2>&1 | sort -u)" != installed ] ||
        return 0
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
}

start_display() {
    local number
    exec {number}< <(exec Xvfb -displayfd 1 -screen 0 1280x900x24 -nolisten tcp 2>/dev/null)
    display_server=$!
    read -rt 60 -u "$number" DISPLAY
    export DISPLAY=":$DISPLAY"
}

install_python() {
    local create=(micromamba create --yes --quiet --platform win-64 --override-channels
        --channel conda-forge)
    # Newer Pythons call functions that Wine 8 lacks.
    "${create[@]}" --prefix "$cache/python" python=3.11
    rm -rf "$cache/python/lib" # Wine would confuse it with Lib.
    "${create[@]}" --prefix "$cache/icu" --no-deps icu
    # Unlike pip, uv reads a requirement's markers for another system.
    python3 -m pip install --quiet --disable-pip-version-check --target "$cache/uv" uv
    UV_NATIVE_TLS=1 "$cache/uv/bin/uv" pip install --quiet --no-cache \
        --python-platform x86_64-pc-windows-msvc --python-version 3.11 --target "$site_packages" \
        --requirements "$root/pyproject.toml" --extra test --extra freeze
}

# Makes NAME.dll among Wine's system libraries, from the exports on standard input.
shim() {
    { echo EXPORTS && cat; } >"$cache/$1.def"
    printf '.text\n.globl zero\nzero: xor %%eax,%%eax\nret\n' |
        x86_64-w64-mingw32-as -o "$cache/zero.o"
    x86_64-w64-mingw32-ld -shared -e 0 -o "$system/$1.dll" "$cache/zero.o" "$cache/$1.def"
}

imports() { # The functions that FILE takes from LIBRARY.
    x86_64-w64-mingw32-objdump -p "$site_packages/PySide6/$1" |
        awk -v name="$2" '/DLL Name/ {found = tolower($3) == name; next} found && NF == 3 {print $3}'
}

# Windows 10 has these libraries and Wine 8 does not. They stay in Wine's folder, and never ship.
add_shims() {
    local system="$WINEPREFIX/drive_c/windows/system32" icu
    cp "$cache/python/ucrtbase.dll" "$system" # Wine's own lacks functions that numpy calls.
    cp "$cache"/icu/Library/bin/icu{uc,dt}[0-9]*.dll "$system"
    icu=$(basename "$system"/icuuc[0-9]*.dll .dll)
    imports Qt6Core.dll icuuc.dll | sed "s/.*/& = $icu.&_${icu#icuuc}/" | shim icuuc
    imports plugins/platforms/qwindows.dll mscms.dll | sed 's/$/ = zero/' | shim mscms
    echo 'ProcessPrng = advapi32.SystemFunction036' | shim bcryptprimitives
}

install_debian_packages
mkdir -p "$cache"
exec {lock}>"$cache.lock"
flock "$lock" # A second run would end this one's programs.
start_display
trap 'wineserver -k || true; kill "$display_server"' EXIT

wanted=$(cat "$root/pyproject.toml" "${BASH_SOURCE[0]}" | sha256sum)
if [ "$(cat "$cache/installed" 2>/dev/null)" != "$wanted" ]; then
    echo "Setting up Wine and Python in $cache" >&2
    rm -rf "$cache"
    mkdir -p "$WINEPREFIX"
    install_python
    windows 300 winecfg -v win10
    wineserver -w
    add_shims
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans{,-Bold}.ttf "$WINEPREFIX/drive_c/windows/Fonts"
    echo "$wanted" >"$cache/installed"
fi
# Workers are started without the current folder on their path.
echo "Z:$root" >"$site_packages/checkout.pth"
# Otherwise Wine's services start with the first program, and hold its pipes open.
wineserver -p {lock}>&-
wine wineboot </dev/null >/dev/null 2>&1 {lock}>&-
