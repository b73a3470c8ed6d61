package cli

import (
	"os"

	"github.com/spf13/cobra"

	"sagasim/scenarios"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of the files, for completion in editors",
		Example: `  sagasim schema > sagasim.schema.json
  and then, as the first line of a TOML file:  #:schema ./sagasim.schema.json`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			schema, err := scenarios.Schema()
			if err == nil {
				_, err = os.Stdout.Write(schema)
			}
			return err
		},
	}
}
