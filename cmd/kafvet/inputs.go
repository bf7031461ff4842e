package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/internal/quote"
	"github.com/kafvet/kafvet/loader"
)

func inputsCommand() *cobra.Command {
	var configs configFlags
	var clusters, values []string
	format := "text"
	cmd := &cobra.Command{
		Use:   "inputs [PATH...]",
		Short: "List each file that configures Kafka, and what became of it",
		Long: `Inputs reads PATH, or the working folder, as check does, and prints a row for each file that configures Kafka.

  read      all of it is judged
  rendered  what Kustomize, Helm or a template makes of it is judged
  unread    kafvet cannot judge it, or a part of it; the reason says why
  excluded  the config's exclude or a .gitignore leaves it out

Exit codes: 0, or 2 if a file is broken or cannot be opened.`,
		Example: `  kafvet inputs
  kafvet inputs deploy/ --format json | jq '.inputs[] | select(.status == "unread")'`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			cfg, err := configs.read(cmd)
			if err != nil {
				return err
			}
			if len(paths) == 0 {
				paths = []string{"."}
			}
			result := loader.Read(cmd.Context(), loader.Options{
				Paths: paths, Stdin: cmd.InOrStdin(), Config: cfg, Clusters: clusters, Values: values, ListExcluded: true,
			})
			if format == "json" {
				err = printJSON(cmd, inputsReport{append([]loader.Input{}, result.Inputs...)})
			} else {
				err = printText(cmd, inputsTable(result.Inputs))
			}
			// Finding no input is a valid answer for this command, not an error.
			errs := slices.DeleteFunc(result.Errors, func(err error) bool { return errors.Is(err, loader.ErrNoInput) })
			return cmp.Or(err, problemsOf(errs).orNil())
		},
	}
	configs.register(cmd)
	cmd.Flags().StringSliceVar(&clusters, "cluster", nil, "leave out the files of clusters other than `NAME`; repeatable")
	registerValues(cmd, &values)
	choiceFlag(cmd, &format, "format", "f", "format of stdout", "text", "json")
	return cmd
}

type inputsReport struct {
	Inputs []loader.Input `json:"inputs"`
}

func inputsTable(inputs []loader.Input) string {
	if len(inputs) == 0 {
		return "no file configures Kafka\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "STATUS\tFORMAT\tFILE\tCLUSTERS OR REASON")
	count := map[loader.Status]int{}
	for _, input := range inputs {
		count[input.Status]++
		file := input.File
		if input.Line > 0 {
			file = fmt.Sprintf("%s:%d", file, input.Line)
		}
		detail := cmp.Or(input.Reason, strings.Join(input.Clusters, ", "), "-")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n",
			input.Status, cmp.Or(input.Format, "-"), quote.Printable(file), quote.Printable(detail))
	}
	_ = table.Flush() // it writes to memory
	fmt.Fprintf(&text, "\n%d read, ", count[loader.StatusRead])
	if n := count[loader.StatusRendered]; n > 0 {
		fmt.Fprintf(&text, "%d rendered, ", n)
	}
	fmt.Fprintf(&text, "%d unread, %d excluded\n", count[loader.StatusUnread], count[loader.StatusExcluded])
	return text.String()
}
