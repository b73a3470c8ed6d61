//go:build !cgo

package store

import _ "embed"

// Without cgo there is no SQLite. No file has this name, so the build stops with these words alone, before the compiler can bury them.
//
//go:embed "sagasim needs cgo for SQLite. Install a C compiler (gcc or clang) and build with CGO_ENABLED=1"
var _ string
