//go:build !windows

package cli

// readyConsole has work to do only on Windows.
func readyConsole() (restore func()) { return func() {} }
