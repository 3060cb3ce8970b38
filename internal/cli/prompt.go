package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

func (a *app) atTerminal() bool { return term.IsTerminal(int(a.stdin.Fd())) }

// confirm asks a question whose default is no.
func (a *app) confirm(ctx context.Context, question string) error {
	a.log.Ask(question + " [y/N]")
	answer, err := a.readLine(ctx)
	if err != nil {
		return err
	}
	answer = strings.ToLower(answer)
	if answer != "y" && answer != "yes" {
		return exitError{exitDeclined, errors.New("declined; nothing was done")}
	}
	return nil
}

// permit has the user agree to an action that cannot be taken back. Where nobody can be asked, it refuses.
func (a *app) permit(ctx context.Context, action string) error {
	if !a.atTerminal() {
		return fmt.Errorf("this would %s\nto do so without being asked, add --yes", action)
	}
	return a.confirm(ctx, strings.ToUpper(action[:1])+action[1:]+"?")
}

// readLine takes one byte at a time, so that the next question's answer stays unread.
func (a *app) readLine(ctx context.Context) (string, error) {
	read := make(chan string, 1)
	go func() {
		var line []byte
		for next := make([]byte, 1); ; line = append(line, next[0]) {
			if n, _ := a.stdin.Read(next); n == 0 || next[0] == '\n' {
				read <- strings.TrimSpace(string(line))
				return
			}
		}
	}()
	select {
	case line := <-read:
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// readSecret reads a line from stdin, without showing it at a terminal.
func (a *app) readSecret(ctx context.Context, label string) (string, error) {
	read := func() (string, error) { return a.readLine(ctx) }
	if a.atTerminal() {
		read = func() (string, error) {
			a.log.Ask(label)
			defer a.log.Say("")
			typed, err := term.ReadPassword(int(a.stdin.Fd()))
			return strings.TrimSpace(string(typed)), err
		}
	}
	secret, err := read()
	secret = strings.TrimPrefix(secret, "\uFEFF")
	if secret == "" && err == nil {
		err = errors.New("stdin held nothing\ntype or pipe it in, on one line")
	}
	return secret, err
}

func addYesFlag(cmd *cobra.Command, yes *bool) {
	cmd.Flags().BoolVarP(yes, "yes", "y", false, "do not ask first")
}
