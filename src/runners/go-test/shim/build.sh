# Builds test binaries and runs none. Arguments come in threes: a module's folder, its GOWORK, and its packages, one a line.
set -fu
IFS='
'
export PROJECT="$PWD"
rm -rf "$BUILD/tests"
# Telemetry would start a process that outlives the build.
mkdir -p "$HOME/.config/go/telemetry" && echo off >"$HOME/.config/go/telemetry/mode"

build() {
  go test -count=1 -overlay "$SHIM/overlay.json" -exec "sh '$SHIM/keep.sh'" "$@" >"$HOME/output" 2>&1
  status=$?
  cat "$HOME/output"
  return $status
}

while [ $# -gt 0 ]; do
  echo "@module $1"
  export GOWORK="$2"
  if cd "$PROJECT/$1" && ! build $VET $3; then
    echo "@failed"
    # Where only vet objects, the tests can still run.
    failed=$(awk '$1 == "FAIL" && /\[build failed\]$/ { print $2 }' "$HOME/output")
    if [ -z "$VET" ] && [ -n "$failed" ]; then echo "@unvetted" && build -vet=off $failed; fi
  fi
  shift 3
done >&3
exit 0
