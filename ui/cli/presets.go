package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/ui/report"
)

func (a *app) presetsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "presets [NAME|FILE]",
		Short: "List the frameworks to start from, or show one",
		Example: `  sagasim presets
  sagasim presets temporal
  sagasim run -s happy-path --set preset=temporal --fault timeout:charge`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completePreset,
		RunE:              func(_ *cobra.Command, args []string) error { return a.presets(args) },
	}
	a.formatFlag(cmd, "text", "json")
	return cmd
}

// completePreset leaves it to the shell to offer files once no name fits.
func completePreset(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	names, _ := completion(presetNames)(cmd, nil, typed)
	return names, cobra.ShellCompDirectiveDefault
}

func (a *app) presets(args []string) error {
	all, err := chosenPresets(args)
	if err != nil {
		return err
	}
	style := a.style(os.Stdout)
	style.Width = min(style.Width, pasteWidth)
	write, err := pickFormat(a.format, map[string]func() error{
		"json": func() error { return report.PresetsJSON(os.Stdout, all) },
		"text": func() error {
			if len(args) == 0 {
				return report.Presets(os.Stdout, style, all)
			}
			return report.Preset(os.Stdout, style, all[0])
		},
	})
	if err != nil {
		return err
	}
	return write()
}

func chosenPresets(args []string) ([]*scenarios.Preset, error) {
	if len(args) == 0 {
		return builtInPresets()
	}
	p, err := scenarios.LoadPreset(args[0])
	if p == nil && err == nil {
		return nil, errors.New("`none` is the default design, which has every safeguard on; `sagasim presets` lists the others")
	}
	return []*scenarios.Preset{p}, err
}

func builtInPresets() (all []*scenarios.Preset, err error) {
	for _, name := range scenarios.BuiltInPresets {
		p, err := scenarios.LoadPreset(name)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}
