# `go test` calls this in a package's folder, in place of the test binary.
place="$BUILD/tests${PWD#"$PROJECT"}/@"
mkdir -p "$place" && mv "$1" "$place/"
