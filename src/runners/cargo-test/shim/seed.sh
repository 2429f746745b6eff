# Builds the shim. Only this one compilation may use the compiler's unstable parts.
set -e
mkdir -p "$BUILD/shim" && cd "$BUILD/shim"
cp "$SHIM/rustc.sh" "$SHIM/rustdoc.sh" . && chmod +x rustc.sh rustdoc.sh
compile() {
  RUSTC_BOOTSTRAP=1 rustc --edition 2021 --crate-type rlib --crate-name patchwarden_test --cap-lints allow "$@" "$SHIM/test.rs"
}
# A project may pin a Rust from before the test crate's entry point was renamed.
compile 2>/dev/null || compile --cfg has_static_main
