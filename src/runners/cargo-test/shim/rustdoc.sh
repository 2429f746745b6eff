#!/bin/sh
# Cargo takes this for rustdoc. It writes the call down as a script, so that doctests can run without another build.
quoted() { printf " '%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"; }
place="$BUILD/doctests${CARGO_MANIFEST_DIR#"$PROJECT"}"
mkdir -p "$place"
{
  (unset HOME TMPDIR PWD OLDPWD RUSTDOC RUSTC_WORKSPACE_WRAPPER CARGO_MAKEFLAGS && export -p)
  printf 'cd%s && exec rustdoc' "$(quoted "$PWD")"
  for argument; do quoted "$argument"; done
  echo ' "$@" >&3 3>&-'
} >"$place/run.sh"
printf '{"reason":"doctests","manifest_path":"%s/Cargo.toml"}\n' "$CARGO_MANIFEST_DIR"
