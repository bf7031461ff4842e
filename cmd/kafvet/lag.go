package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/lag"
)

type lagFlags struct {
	in         inputFlags
	groups     globs
	partitions bool
	format     string
}

func lagCommand() *cobra.Command {
	flags := &lagFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "lag [PATH...]",
		Short: "Show how far behind each consumer group is, in records and in time",
		Long: `Lag shows each consumer group's lag, the age of its oldest unread record, and a status:

  data-loss  records were deleted before the group read them
  stalled    a member has records waiting and commits nothing (needs --sample)
  stopped    there is lag, and there are no members
  lagging    it is over a limit of the rule consumer-lag
  unknown    some of it could not be read
  ok

--sample adds the trend and the time to catch up. ` +
			"The exit code is 0 whatever the statuses: to fail on them, use check.",
		Example: `  kafvet lag -b kafka:9092
  kafvet lag -b kafka:9092 --group 'billing-*' --partitions --sample 2m
  kafvet lag groups-describe.txt --format json`,
		RunE: flags.run,
	}
	flags.in.register(cmd)
	flags.in.registerSample(cmd)
	cmd.Flags().Var(&flags.groups, "group", "only the groups that match; repeatable")
	cmd.Flags().BoolVar(&flags.partitions, "partitions", false, "show each partition too")
	choiceFlag(cmd, &flags.format, "format", "f", "format of stdout", "text", "json", "prometheus")
	return cmd
}

func (l *lagFlags) run(cmd *cobra.Command, paths []string) error {
	src, auditor, err := l.in.sourceAndAuditor(cmd, paths)
	if err != nil {
		return err
	}
	src.skipAllBut(cluster.Groups)
	for _, live := range src.liveClusters() {
		live.Groups = l.groups.match
		live.Skip = append(live.Skip, cluster.Traffic)
		live.Patience = live.Timeout / 3 // a broker that hangs must leave time for the other brokers' groups
	}
	doc, err := src.loadOne(cmd.Context())
	if err != nil {
		return err
	}
	lag.KeepGroups(doc, l.groups.match)
	failures := problems(doc.Failures())
	if !doc.Has(cluster.Groups) {
		return cmp.Or(failures.orNil(), lag.NoGroupsError(doc))
	}
	statuses, err := auditor.Groups(cmd.Context(), doc)
	if err != nil {
		return err
	}
	report := lag.New(doc)
	for i, judged := range statuses {
		report.Add(&doc.Groups[i], judged.Status, judged.Notes, l.partitions)
	}
	if l.groups != nil && len(report.Groups) == 0 {
		return slices.Concat(failures, problems(report.Unknown), problems{"no consumer group matches --group"})
	}
	switch l.format {
	case "text":
		err = printText(cmd, report.Text())
	case "json":
		err = printJSON(cmd, report)
	default: // prometheus: print the metrics of a check that ran no rule
		result := auditor.Check(cmd.Context(), nil)
		result.AddUnread(doc.Unread...)
		result.Errors = failures
		result.Clusters = []audit.Cluster{{
			Name: doc.Name, CollectedAt: doc.CollectedAt, Kafka: doc.Kafka, Profile: doc.Profile,
			Observed: doc.Observed, Groups: statuses, Errors: failures,
		}}
		err = (&outputFlags{format: l.format}).write(cmd, result, false).orNil()
	}
	return cmp.Or(err, failures.orNil())
}
