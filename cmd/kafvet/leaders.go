package main

import (
	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/leaders"
)

func leadersCommand() *cobra.Command {
	var in inputFlags
	format := "text"
	cmd := &cobra.Command{
		Use:   "leaders [PATH...]",
		Short: "Show the leaders of each broker and rack, and why they are uneven",
		Long: `Leaders shows how leadership is spread, and names the cause and its remedy:

  election    leaders are away from their preferred replicas
  assignment  the preferred replicas are themselves uneven
  workload    the traffic is uneven, and the counts do not explain it (needs --sample)
  balanced`,
		Example: `  kafvet leaders -b kafka:9092
  kafvet leaders -b kafka:9092 --sample 30s
  kafvet leaders topics-describe.txt --format json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			src, auditor, err := in.sourceAndAuditor(cmd, paths)
			if err != nil {
				return err
			}
			src.skipAllBut(cluster.Reassignments, cluster.LogDirs, cluster.Sizes)
			doc, err := src.loadComplete(cmd.Context(), cluster.Topics, cluster.Partitions)
			if err != nil {
				return err
			}
			imbalance, err := auditor.Imbalance(cmd.Context(), doc)
			if err != nil {
				return err
			}
			report := leaders.Describe(doc, imbalance.Cause, imbalance.Brokers)
			if format == "json" {
				err = printJSON(cmd, report)
			} else {
				err = printText(cmd, report.Text())
			}
			if err != nil {
				return err
			}
			return problems(doc.Failures()).orNil()
		},
	}
	in.register(cmd)
	in.registerSample(cmd)
	choiceFlag(cmd, &format, "format", "f", "format of stdout", "text", "json")
	return cmd
}
