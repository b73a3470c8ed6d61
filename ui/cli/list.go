package cli

import (
	"os"

	"github.com/spf13/cobra"

	"sagasim/ui/report"
)

func (a *app) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [FILE|DIR...]",
		Short: "List scenarios, and what each is about",
		RunE:  func(_ *cobra.Command, files []string) error { return a.list(files) },
	}
	a.formatFlag(cmd, "text", "json")
	return cmd
}

func (a *app) list(files []string) error {
	entries, err := a.load(files)
	if err != nil {
		return err
	}
	write, err := pickFormat(a.format, map[string]func() error{
		"text": func() error { return report.List(os.Stdout, a.style(os.Stdout), scenariosOf(entries)) },
		"json": func() error { return report.ListJSON(os.Stdout, scenariosOf(entries)) },
	})
	if err != nil {
		return err
	}
	return write()
}
