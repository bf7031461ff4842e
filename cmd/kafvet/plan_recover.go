package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/maintenance"
	"github.com/kafvet/kafvet/internal/plan"
)

type recoverFlags struct {
	in                   inputFlags
	topics, allowOffline globs
	format               string
}

func recoverCommand() *cobra.Command {
	flags := &recoverFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "recover [PATH...]",
		Short: "Print how to recover each offline partition with the least data loss",
		Long: `Recover names the broker whose return loses nothing. In case that one is gone, it compares the live replicas,
and gives the steps that make Kafka elect the best of them. Each stop among those steps is judged by the gate.`,
		Example: `  kafvet plan recover -b kafka:9092
  kafvet plan recover -b kafka:9092 --topic 'orders*' --format json`,
		RunE: flags.run,
	}
	flags.in.register(cmd)
	flags.in.registerPolicies(cmd)
	cmd.Flags().Var(&flags.topics, "topic", "recover only the topics that match; repeatable")
	cmd.Flags().Var(&flags.allowOffline, "allow-offline", "let a stop take the topics that match offline; repeatable")
	choiceFlag(cmd, &flags.format, "format", "f", "format of stdout", "text", "json")
	return cmd
}

func (r *recoverFlags) run(cmd *cobra.Command, paths []string) error {
	src, auditor, err := r.in.sourceAndAuditor(cmd, paths)
	if err != nil {
		return err
	}
	src.limitToGate(cluster.OfflineLogs)
	doc, err := src.loadOne(cmd.Context())
	if err != nil {
		return err
	}
	// In an outage, a plan for the partitions that were seen is better than none.
	gaps := partitionGaps(doc)
	if len(gaps) == 0 {
		if err := checkTopicFlag(r.topics, doc); err != nil {
			return err
		}
	}
	opts := plan.RecoveryOptions{Chosen: r.topics.match, GateArgs: r.gateArgs(src, doc)}
	recovery := maintenance.PlanRecovery(cmd.Context(), auditor, doc, r.allowOffline, opts)
	if len(recovery.Partitions) == 0 && len(gaps) > 0 {
		return gaps
	}
	if r.format == "json" {
		err = printJSON(cmd, recovery)
	} else {
		err = printText(cmd, recovery.Text())
	}
	if n := len(recovery.Undecided()); n > 0 {
		gaps = append(gaps, fmt.Sprintf("offline partitions with a live replica that could not be read: %d", n))
	}
	if err == nil && len(gaps) > 0 {
		return gaps
	}
	return err
}

// partitionGaps returns the reasons why the document may lack some partitions, or their true state.
func partitionGaps(doc *cluster.Document) (reasons problems) {
	for _, gap := range doc.Gaps {
		// Without a quorum, brokers go on reporting the last state that they knew.
		stale := gap.Section == cluster.QuorumState && gap.Cause == cluster.Unreadable
		incomplete := gap.Section == cluster.Topics || gap.Section == cluster.Partitions
		if (stale || incomplete) && !slices.Contains(reasons, gap.Reason) {
			reasons = append(reasons, gap.Reason)
		}
	}
	if len(reasons) == 0 && !doc.Has(cluster.Partitions) {
		return problems{errNoPartitions.Error()}
	}
	return reasons
}

// gateArgs returns the arguments that make the printed gate commands judge the way the plan did.
func (r *recoverFlags) gateArgs(src *source, doc *cluster.Document) (args []string) {
	if r.in.connects() {
		args = slices.Clone(src.options.Paths) // the nodes' files
	}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				args = append(args, flag, value)
			}
		}
	}
	add("--config", r.in.path)
	add("--policy", r.in.policies...)
	add("--data", r.in.data...)
	if slices.Contains(src.options.Config.ClusterNames(), doc.Name) {
		add("--cluster", doc.Name)
	}
	add("--values", r.in.values...)
	add("--bootstrap-controller", r.in.live.BootstrapController)
	add("--controller-config", r.in.live.ControllerConfig)
	add("--platform", r.in.platform)
	add("--kafka-version", r.in.kafkaVersion)
	for _, glob := range r.allowOffline {
		add("--allow-offline", glob.String())
	}
	return args
}
