package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/plan"
)

type reorderFlags struct {
	reassignFlags
	by     string
	demote nodeIDs
}

func reorderCommand() *cobra.Command {
	flags := &reorderFlags{by: "count"}
	cmd := &cobra.Command{
		Use:   "reorder [PATH...]",
		Short: "Print the JSON with which kafka-reassign-partitions.sh evens out preferred leaders, moving no data",
		Example: `  kafvet plan reorder -b kafka:9092 --rollback undo.json > reorder.json
  kafvet plan reorder -b kafka:9092 --by traffic --sample 30s > reorder.json
  kafvet plan reorder -b kafka:9092 --demote 3 --rollback undo.json > reorder.json
  kafka-reassign-partitions.sh --bootstrap-server kafka:9092 --execute --reassignment-json-file reorder.json`,
		RunE: flags.run,
	}
	flags.register(cmd)
	flags.registerSample(cmd)
	choiceFlag(cmd, &flags.by, "by", "", "what to even out", "count", "traffic")
	cmd.Flags().Var(&flags.demote, "demote", "take leadership off these brokers")
	return cmd
}

func (r *reorderFlags) run(cmd *cobra.Command, paths []string) error {
	goal := plan.ReorderGoal{ByTraffic: r.by == "traffic", Demote: r.demote, Chosen: r.topics.match}
	src, auditor, err := r.sourceAndAuditor(cmd, paths)
	if err != nil {
		return err
	}
	var traffic []cluster.Section
	if goal.ByTraffic {
		traffic = append(traffic, cluster.Traffic)
	} else if r.live.Sample != 0 {
		return errors.New("--sample goes with --by traffic")
	}
	src.skipAllBut(cluster.Reassignments)
	doc, err := r.loadFrom(cmd, src, traffic...)
	if err != nil {
		return err
	}
	if goal.ByTraffic && !doc.Has(cluster.Traffic) {
		return errors.New("--by traffic needs the traffic: use -b with --sample 30s, or a snapshot that was taken with it")
	}
	if err := checkBrokers(cmd, "demote", r.demote, doc); err != nil {
		return err
	}

	reordering := plan.Reorder(doc, goal)
	trial := fix.ReassignmentTrial{Judge: auditor.Judge, Document: doc, UnevenOnPurpose: goal.Demote != nil}
	harms, err := trial.Harms(cmd.Context(), reordering.Forward)
	if err != nil {
		return err
	}
	if err := refuseIfHarmful(cmd, harms); err != nil {
		return err
	}
	err = r.print(cmd, reordering.Forward, reordering.Rollback, reordering.Advice(doc, goal, r.rollback))
	if err == nil && len(reordering.Stuck) > 0 {
		return errRefused
	}
	return err
}
