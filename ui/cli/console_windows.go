package cli

import (
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/sys/windows"
)

// readyConsole has the console obey escape codes, which the older one of Windows would print.
func readyConsole() (restore func()) {
	// A double click opens the terminal UI, and not Cobra's advice to use a shell.
	cobra.MousetrapHelpText = ""
	// Both streams share the console's mode, and either may be redirected.
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		console := windows.Handle(stream.Fd())
		var mode uint32
		if windows.GetConsoleMode(console, &mode) == nil {
			// A console that refuses still shows the text.
			_ = windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
			return func() { _ = windows.SetConsoleMode(console, mode) }
		}
	}
	return func() {}
}
