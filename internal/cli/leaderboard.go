package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/rank"
	"trapstreet/internal/ui/export"
	"trapstreet/internal/wire"
)

func (a *app) leaderboardCommand() *cobra.Command {
	var server, output, commit string
	var makers rank.Makers
	cmd := &cobra.Command{
		Use:     "leaderboard ID",
		Short:   "Show a task's ranking",
		Example: "  tp leaderboard sum\n  tp leaderboard sum -o csv > sum.csv",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if makers.GradedBy != "" && makers.Kind() == "" {
				return errors.New("--graded-by must be self or site")
			}
			if makers.RunBy != "" && makers.RunBy != rank.BySite {
				return errors.New("--run-by must be site")
			}
			c, err := a.connect(server)
			if err != nil {
				return err
			}
			board, err := c.Leaderboard(cmd.Context(), args[0], commit, makers.Kind())
			if err != nil {
				return err
			}
			return a.printBoard(board, output)
		},
	}
	addServerFlag(cmd, &server)
	outputFlag(cmd, &output, formatCSV, formatMarkdown)
	addCommitFlag(cmd, &commit)
	cmd.Flags().StringVar(&makers.GradedBy, "graded-by", "", "show one `KIND` of score for runs from entrants' machines, self or site (default: every kind)")
	cmd.Flags().StringVar(&makers.RunBy, "run-by", "", "with `site`, show only the entries that the server ran")
	cmd.Flags().BoolVar(&makers.Final, "final", false, "show only a contest's final")
	return cmd
}

func (a *app) printBoard(board wire.Leaderboard, output string) error {
	switch output {
	case formatJSON:
		return jsonval.Write(a.stdout, board)
	case formatCSV:
		return a.out.Export(func(w io.Writer) error { return export.BoardCSV(w, board) })
	case formatMarkdown:
		return export.BoardMarkdown(a.stdout, board)
	default:
		a.out.Board(board)
		return nil
	}
}
