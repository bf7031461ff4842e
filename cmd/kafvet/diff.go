package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/diff"
)

type diffFlags struct {
	in            inputFlags
	since, format string
	verbose       bool
}

func diffCommand() *cobra.Command {
	flags := &diffFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "List the topics, settings, nodes and ACLs that differ between two states",
		Long: "Diff lists what was added, removed or changed, by the values that Kafka would use. " +
			`It gives no verdict: check --against does.
OLD and NEW are each a file, a folder or a snapshot. With -b or --live, the running cluster is NEW.
With --since, OLD is the merge base, and the arguments are the paths to read. A Terraform plan needs no OLD.

Exit codes: 0 compared, 2 the job was not fully done.`,
		Example: `  kafvet diff monday.json tuesday.json
  kafvet diff yesterday.json -b kafka:9092
  kafvet diff --since origin/main --format markdown
  kafvet diff plan.json`,
		RunE: flags.run,
	}
	flags.in.register(cmd)
	cmd.Flags().StringVar(&flags.since, "since", "", "compare the working tree with the merge base with `GITREF`")
	choiceFlag(cmd, &flags.format, "format", "f", "format of stdout", "text", "markdown", "json")
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "in text, name every resource that a change reaches")
	return cmd
}

const diffUsage = "diff takes OLD and NEW, OLD and -b, --since, or a Terraform plan"

var (
	errDiffArguments  = errors.New(diffUsage + "; see kafvet diff --help")
	errNoEarlierState = errors.New("the input has no earlier state: " + diffUsage +
		". A plan has none for a cluster in which it only creates topics; use kafvet check")
)

func (d *diffFlags) run(cmd *cobra.Command, args []string) error {
	src, err := d.newSource(cmd, args)
	if err != nil {
		return err
	}
	src.skipAllBut(cluster.ACLs, cluster.Quotas)
	docs, inputErrs := src.load(cmd.Context())
	hasNoEarlierState := func(doc *cluster.Document) bool { return doc.Previous == nil && doc.Review == nil }
	switch {
	case len(docs) == 0:
		return inputErrs
	case slices.ContainsFunc(docs, hasNoEarlierState):
		return errNoEarlierState
	}
	report := diff.NewReport(docs, slices.Concat(inputErrs, readFailures(docs)))
	if err := d.write(cmd.OutOrStdout(), report); err != nil {
		return err
	}
	return problems(report.Errors).orNil()
}

// newSource splits the arguments into the earlier and the later input.
func (d *diffFlags) newSource(cmd *cobra.Command, args []string) (*source, error) {
	var against []string
	switch {
	case cmd.Flags().Changed("since") && d.since == "":
		return nil, errors.New("--since is empty")
	case d.since != "":
	case len(args) == 2, len(args) == 1 && d.in.connects():
		against, args = args[:1], args[1:]
	case len(args) != 1:
		return nil, errDiffArguments
	}
	src, err := d.in.newSource(cmd, args)
	if err != nil {
		return nil, err
	}
	src.options.Since, src.options.Against = d.since, against
	return src, nil
}

func (d *diffFlags) write(w io.Writer, report *diff.Report) (err error) {
	switch d.format {
	case "json":
		err = encodeJSON(w, report)
	case "markdown":
		_, err = io.WriteString(w, report.Markdown())
	default:
		_, err = io.WriteString(w, report.Text(d.verbose))
	}
	return err
}
