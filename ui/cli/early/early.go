// Package early keeps Bubble Tea from querying the terminal before main, which costs five seconds if no answer comes.
// Bubble Tea skips the query while CI is set.
//
// Go initializes, of the packages whose imports are ready, the first by path. This one must import nothing but syscall:
// then it is ready as soon as time is, and sorts before it, while Bubble Tea has to wait for time.
package early

import "syscall"

const name = "CI"

var value, wasSet = syscall.Getenv(name)

// Setting a variable fails only for a malformed name or value, so neither function has an error to report.
func init() { _ = syscall.Setenv(name, "true") }

// Restore puts the environment back as the program found it.
func Restore() {
	if wasSet {
		_ = syscall.Setenv(name, value)
	} else {
		_ = syscall.Unsetenv(name)
	}
}
