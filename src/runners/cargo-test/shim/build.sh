# Builds tests and runs none. Arguments come in threes: a workspace's folder, and Cargo's flags for the test binaries
# and for the doctests, one a line. No flags mean none of that kind.
set -fu
IFS='
'
if [ ! -f "$BUILD/shim/libpatchwarden_test.rlib" ]; then sh "$SHIM/seed.sh" || exit; fi
export PROJECT="$PWD" RUSTC_WORKSPACE_WRAPPER="$BUILD/shim/rustc.sh"
rm -rf "$BUILD/doctests"

while [ $# -gt 0 ]; do
  printf '@workspace %s\n@project %s\n@build %s\n' "$1" "$PROJECT" "$BUILD"
  cd "$PROJECT/$1" || exit
  if [ -n "$2" ]; then cargo build --profile test --keep-going --message-format json $2 2>&1 || echo "@failed"; fi
  if [ -n "$3" ]; then RUSTDOC="$BUILD/shim/rustdoc.sh" cargo test --doc --message-format json $3 2>&1 || echo "@failed"; fi
  shift 3
done >&3
