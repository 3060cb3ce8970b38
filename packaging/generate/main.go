// Command generate writes what follows from the commands: their reference, man pages and completions.
package main

//go:generate go run . -reference ../../docs/commands.md

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"trapstreet/internal/cli"
)

func main() {
	reference := flag.String("reference", "", "write the command reference to this file")
	extras := flag.String("extras", "", "write man pages and completions to this folder")
	flag.Parse()
	root := cli.Commands()
	root.DisableAutoGenTag = true
	var err error
	if *reference != "" {
		var text strings.Builder
		text.WriteString("# Commands\n\nGenerated from `tp --help` by `go generate ./...`.\n")
		describe(&text, root)
		err = os.WriteFile(*reference, []byte(text.String()), 0o666)
	}
	if dir := *extras; dir != "" {
		err = errors.Join(err, os.MkdirAll(dir, 0o777),
			doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "trapstreet"}, dir),
			root.GenBashCompletionFileV2(dir+"/tp.bash",
				true), root.GenZshCompletionFile(dir+"/tp.zsh"), root.GenFishCompletionFile(dir+"/tp.fish", true))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func describe(text *strings.Builder, parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.Hidden {
			continue
		}
		if cmd.Example != "" {
			about := cmd.Long
			if about == "" {
				about = cmd.Short + "."
			}
			flags := cmd.LocalFlags().FlagUsagesWrapped(100) + cmd.InheritedFlags().FlagUsagesWrapped(100)
			body := strings.TrimSpace(fmt.Sprintf("%s\n\n%s\n\n%s\n\n%s", cmd.UseLine(), about, cmd.Example, flags))
			fmt.Fprintf(text, "\n## %s\n\n```\n%s\n```\n", cmd.CommandPath(), body)
		}
		describe(text, cmd)
	}
}
