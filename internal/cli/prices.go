package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/provider/prices"
)

func (a *app) pricesCommand() *cobra.Command {
	var output, ownFile, source string
	cmd := &cobra.Command{
		Use:     "prices [MODEL]",
		Short:   "List the prices that runs are charged at, or look up a model",
		Example: "  tp prices\n  tp prices claude-haiku-4-5-20251001\n  tp prices update",
		Args:    arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			book, err := prices.Open(ownFile, a.log.Warn)
			if err != nil {
				return err
			}
			model := firstOr(args, "")
			switch quotes := book.Quotes(model); {
			case len(quotes) == 0:
				return fmt.Errorf("no price is known for %q\nrun tp prices update, or add it to %s", model, prices.OwnPath())
			case output == formatJSON:
				return jsonval.Write(a.stdout, quotes)
			default:
				a.out.Prices(quotes)
				return nil
			}
		},
	}
	outputFlag(cmd, &output)
	addPricesFlag(cmd, &ownFile)
	update := &cobra.Command{
		Use:     "update",
		Short:   "Download Pydantic's genai-prices list, which then wins over the built-in one",
		Example: "  tp prices update\n  tp prices update --from data.json",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			count, err := prices.Update(cmd.Context(), source)
			if err == nil {
				a.out.Say("updated the prices of " + words.Count(count, "model"))
			}
			return err
		},
	}
	update.Flags().StringVar(&source, "from", prices.DefaultSource, "the list's `URL`, or a file")
	cmd.AddCommand(update)
	return cmd
}

func addPricesFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().Var(pathFlag(into), "prices",
		"your own price file (default: "+prices.FileVar+", or ~/.config/trapstreet/prices.yaml)")
}
