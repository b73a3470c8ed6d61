// Package cli is the command line: commands, flags and the exit status.
package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
	"sagasim/ui/cli/early"
	"sagasim/ui/report"
)

var exitStatus = [...]int{report.Passed: 0, report.Failed: 1, report.Mistaken: 2, report.Incomplete: 3}

// app is one invocation: the built-in suite, the shared flags, and how the command came out.
type app struct {
	suite                  []byte
	patterns, sets, faults []string
	// seed is nil unless the flag is given.
	seed   *int64
	format string
	ascii  bool
	status report.Status
}

// Main runs the program's arguments and gives its exit status. The suite is the built-in scenarios.toml.
func Main(suite []byte) int {
	early.Restore()
	defer readyConsole()()
	a := &app{suite: suite}
	if err := a.root().Execute(); err != nil {
		mistakes := slices.Clone(report.MistakesOf(err))
		for i, m := range mistakes {
			if m.Pos.File == "" {
				mistakes[i].Pos.File = "sagasim"
			}
		}
		_ = report.Mistakes(os.Stderr, a.style(os.Stderr), mistakes, nil) // There is nowhere left to complain.
		return exitStatus[report.Mistaken]
	}
	return exitStatus[a.status]
}

func (a *app) root() *cobra.Command {
	var seed int64
	root := &cobra.Command{
		Use:   "sagasim [FILE]",
		Short: "Run sagas, break them, and see what goes wrong",
		Long: `sagasim runs sagas on SQLite in virtual time, strikes them with faults, and says what went wrong.

With no command it opens the terminal UI. With no FILE it reads ./scenarios.toml, or else the built-in suite.
Exit status: 0 passed, 1 failed, 2 bad input or usage, 3 incomplete.`,
		Example: `  sagasim
  sagasim run
  sagasim run -s happy-path --set dedup=none --fault timeout:charge
  sagasim explore -s happy-path --set dedup=none`,
		Version:       versionText(),
		Args:          fileOrTypo,
		RunE:          func(_ *cobra.Command, files []string) error { return a.watch(files) },
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			if cmd.Flags().Changed("seed") {
				a.seed = &seed
			}
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringArrayVarP(&a.patterns, "scenario", "s", nil, "choose scenarios by `NAME`, in which * and ? are wildcards (repeatable)")
	flags.StringArrayVar(&a.sets, "set", nil, "change the design: `KEY=VALUE`, such as dedup=none (repeatable)")
	flags.StringArrayVar(&a.faults, "fault", nil, "add a fault: `KIND:AT`, such as timeout:charge (repeatable)")
	flags.Int64Var(&seed, "seed", 0, "use the seed `N` in place of each scenario's own")
	flags.BoolVar(&a.ascii, "ascii", false, "draw with ASCII characters only")
	completeFlag(root, "scenario", a.scenarioNames)
	completeFlag(root, "set", a.settings)
	completeFlag(root, "fault", a.faultsAt)
	root.AddCommand(schemaCommand(), a.presetsCommand())
	root.AddCommand(initCommand(), a.runCommand(), a.exploreCommand(), a.adviseCommand(), a.verifyCommand(), a.compareCommand(), a.reportCommand(), a.learnCommand(), a.listCommand(), a.checkCommand())
	return root
}

// fileOrTypo takes one file, and tells a misspelt command from a file that is missing.
func fileOrTypo(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if _, err := os.Stat(args[0]); err != nil && !strings.ContainsAny(args[0], `./\`) {
		var commands []string
		for _, c := range cmd.Commands() {
			if c.IsAvailableCommand() {
				commands = append(commands, c.Name())
			}
		}
		return fmt.Errorf("there is no command or file %q%s", args[0], scenarios.Suggest(args[0], commands))
	}
	if len(args) > 1 {
		return fmt.Errorf("the terminal UI opens one file, not %d; `sagasim run` takes several", len(args))
	}
	return nil
}
