package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/explain"
)

func explainCommand() *cobra.Command {
	var in inputFlags
	var question explain.Question
	format := "text"
	cmd := &cobra.Command{
		Use:   "explain KEY [PATH...]",
		Short: "Show a setting's value and everything that it overrides",
		Long: `Explain shows the value that Kafka uses for a key, where it comes from, and every value that it beats.
KEY may be spelt as for a topic or as for a broker. With neither --topic nor --node, it shows what
topics inherit, and every node.`,
		Example: `  kafvet explain min.insync.replicas config/
  kafvet explain retention.ms -b kafka:9092 --topic orders
  kafvet explain log.dirs snapshot.json --node 2`,
		Args: cobra.MinimumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			keys := slices.Concat(catalog.Newest().Names(catalog.Broker), catalog.Newest().Names(catalog.Topic))
			slices.Sort(keys)
			return slices.Compact(keys), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			src, err := in.newSource(cmd, args[1:])
			if err != nil {
				return err
			}
			src.skipAllBut()
			docs, inputErrs := src.loadClusters(cmd.Context())
			errs := slices.Concat(inputErrs, readFailures(docs))
			docs = slices.DeleteFunc(docs, isUnobserved)
			if len(docs) == 0 {
				return cmp.Or(errs.orNil(), errors.New("the input has no node or topic, and explain knows only their settings"))
			}
			question.Key = args[0]
			answers, err := explain.Ask(docs, question)
			switch {
			case err != nil:
			case format == "json":
				err = printJSON(cmd, answers)
			default:
				err = printText(cmd, explain.Text(answers))
			}
			if err != nil {
				errs = append(errs, err.Error())
			}
			return errs.orNil()
		},
	}
	in.register(cmd)
	cmd.Flags().StringVar(&question.Topic, "topic", "", "explain it for the topic `NAME`")
	cmd.Flags().StringVar(&question.Node, "node", "", "explain it for the node `ID`")
	cmd.MarkFlagsMutuallyExclusive("topic", "node")
	choiceFlag(cmd, &format, "format", "f", "format of stdout", "text", "json")
	return cmd
}
