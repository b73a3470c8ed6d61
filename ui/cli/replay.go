package cli

import (
	"slices"
	"strconv"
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
	return shellWords(append(words, more...))
}

// saveCommand is how to keep a scenario's counterexamples.
func (a *app) saveCommand(e entry, more ...string) string {
	return a.command("explore", e, more...) + " --save found.toml"
}
