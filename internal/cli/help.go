package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroup is a heading in a command's help, with the names of the flags below it.
type flagGroup struct{ heading, names string }

const helpAllFlag = "help-all"

// groupFlags has a command's help list only the first group of its flags. With --help-all it lists every group, and last the flags that are in none.
func groupFlags(cmd *cobra.Command, groups []flagGroup) {
	cmd.Flags().BoolFunc(helpAllFlag, "show every flag", func(string) error {
		cmd.InitDefaultHelpFlag()
		return cmd.Flags().Set("help", "true")
	})
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		cmd.Printf("Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		if !cmd.Flags().Changed(helpAllFlag) {
			listFlags(cmd, groups[0].heading, strings.Fields(groups[0].names))
			cmd.Printf("\nFor the other flags: %s --%s\n", cmd.CommandPath(), helpAllFlag)
			return nil
		}
		var left []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { left = append(left, flag.Name) })
		for _, group := range groups {
			names := strings.Fields(group.names)
			listFlags(cmd, group.heading, names)
			left = slices.DeleteFunc(left, func(name string) bool { return slices.Contains(names, name) })
		}
		listFlags(cmd, "Other flags", left)
		return nil
	})
}

func listFlags(cmd *cobra.Command, heading string, names []string) {
	flags := &pflag.FlagSet{}
	for _, name := range names {
		flags.AddFlag(cmd.Flags().Lookup(name))
	}
	cmd.Printf("\n%s:\n%s", heading, flags.FlagUsagesWrapped(80))
}

// alsoSpelt keeps a spelling of a flag that the Python tool or an earlier manual has, and leaves it out of the help.
func alsoSpelt(flags *pflag.FlagSet, name, spelling string) {
	other := *flags.Lookup(name)
	other.Name, other.Hidden = spelling, true
	flags.AddFlag(&other)
}
