package cli

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sagasim/ui/shell"
)

// command is how to take up one scenario again, with the shared flags as they are now and more of the command's own.
func (a *app) command(name string, e entry, more ...string) string {
	words := []string{"sagasim", name}
	if e.path != "" {
		words = append(words, asArgument(e.path))
	}
	words = append(words, "-s", e.Name, "--seed", strconv.FormatInt(e.Seed, 10))
	words = slices.Concat(words, repeated("--set", a.sets), repeated("--fault", a.faults))
	if a.ascii {
		words = append(words, "--ascii")
	}
	return shell.Words(append(words, more...))
}

// saveCommand is how to keep a scenario's counterexamples.
func (a *app) saveCommand(e entry, more ...string) string {
	return a.command("explore", e, more...) + " --save found.toml"
}

// asArgument keeps a path from being taken for a flag. Forward slashes need no quotes, which the shells of Windows do not agree on.
func asArgument(path string) string {
	path = filepath.ToSlash(path)
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// repeated gives a flag once for each value.
func repeated[T ~string](flag string, values []T) (words []string) {
	for _, value := range values {
		words = append(words, flag, string(value))
	}
	return words
}
