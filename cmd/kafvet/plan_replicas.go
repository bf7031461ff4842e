package main

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/plan"
)

// defaultThrottle limits what a broker copies, in bytes a second. It leaves most of a 1 Gbit/s link to the clients.
const defaultThrottle = 50_000_000

type replicasFlags struct {
	reassignFlags
	drain    nodeIDs
	even     bool
	throttle int64
}

func replicasCommand() *cobra.Command {
	flags := &replicasFlags{}
	cmd := &cobra.Command{
		Use:   "replicas [PATH...]",
		Short: "Print the JSON with which kafka-reassign-partitions.sh adds, spreads or drains replicas",
		Long: `Replicas plans the moves that the rules ask for: more replicas, a spread over the racks, and even counts.
With --drain it empties brokers instead. It copies as few replicas as it can, and fills no disk.

Exit codes: 0 planned, 1 the plan is withheld or a chosen topic cannot be drained, 2 the job was not fully done.`,
		Example: `  kafvet plan replicas -b kafka:9092 --rollback undo.json > replicas.json
  kafvet plan replicas -b kafka:9092 --drain 4 > replicas.json
  kafvet plan replicas -b kafka:9092 --even > replicas.json`,
		RunE: flags.run,
	}
	flags.register(cmd)
	cmd.Flags().Var(&flags.drain, "drain", "move all replicas off these brokers")
	cmd.Flags().BoolVar(&flags.even, "even", false, "even out the brokers' counts of replicas, though no rule asks for it")
	cmd.Flags().Int64Var(&flags.throttle, "throttle", defaultThrottle, "the `BYTES` a second that a broker may copy")
	return cmd
}

func (r *replicasFlags) run(cmd *cobra.Command, paths []string) error {
	if r.throttle <= 0 {
		return errors.New("--throttle must be above zero")
	}
	src, auditor, err := r.sourceAndAuditor(cmd, paths)
	if err != nil {
		return err
	}
	src.skipAllBut(cluster.Reassignments, cluster.LogDirs, cluster.Disks, cluster.Sizes)
	doc, err := r.loadFrom(cmd, src)
	if err != nil {
		return err
	}
	if err := checkBrokers(cmd, "drain", r.drain, doc); err != nil {
		return err
	}

	trial := fix.ReassignmentTrial{Judge: auditor.Judge, Document: doc, UnevenOnPurpose: r.drain != nil}
	goal := plan.ReplicaGoal{Drain: r.drain}
	if r.drain == nil {
		before, err := trial.Before(cmd.Context())
		if err != nil {
			return err
		}
		goal = fix.ReplicaGoal(before)
	}
	goal.Even = goal.Even || r.even
	goal.Chosen = r.topics.match
	goal.MaxDiskPercent = diskWarningPercent(auditor)
	moves := plan.Replicas(doc, goal)
	harms, err := trial.Harms(cmd.Context(), moves.Forward)
	if err != nil {
		return err
	}
	if err := refuseIfHarmful(cmd, harms); err != nil {
		return err
	}

	advice := moves.Advice(doc, goal, r.throttle, r.rollback)
	if warnings := describeHarms(harms, fix.Warning); warnings != "" {
		advice += "After the move, kafvet check will have these new warnings:\n" + warnings
	}
	if err := r.print(cmd, moves.Forward, moves.Rollback, advice); err != nil {
		return err
	}
	if r.drain != nil && len(moves.Unmet) > 0 {
		return errRefused
	}
	return problems(doc.Failures()).orNil()
}

// diskWarningPercent returns how full a disk may be before disk-space reports it.
func diskWarningPercent(auditor *audit.Auditor) float64 {
	rules := auditor.Rules()
	params := rules[slices.IndexFunc(rules, func(r audit.Rule) bool { return r.ID == "disk-space" })].Params
	lowest := 100.0
	for _, name := range []string{"warn_percent", "error_percent"} {
		var percent float64
		if json.Unmarshal(params[name], &percent) == nil {
			lowest = min(lowest, percent)
		}
	}
	return lowest
}
