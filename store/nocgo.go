//go:build !cgo

package store

// Without cgo there is no SQLite. The compiler prints this text, which a program that failed at its first query would not.
const _ int = "sagasim embeds SQLite, which needs cgo: install a C compiler (gcc or clang) and build with CGO_ENABLED=1"
