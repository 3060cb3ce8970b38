package cli

import (
	"github.com/spf13/cobra"

	"trapstreet/internal/author/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema NAME", Short: "Print the JSON Schema of trap, traptask or report",
		Example: "  tp schema traptask > traptask.schema.json",
		Args:    arguments(1, 1), ValidArgs: schema.Names,
		RunE: func(_ *cobra.Command, args []string) error {
			text, err := schema.Of(args[0])
			if err == nil {
				_, err = a.stdout.Write(text)
			}
			return err
		},
	}
}
