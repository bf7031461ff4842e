package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/plan"
)

func planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Print a restart, a reassignment, a script of fixes or a recovery; never apply it",
		Example: `  kafvet plan restart -b kafka:9092 --by-rack
  kafvet plan election -b kafka:9092 > election.json
  kafvet plan reorder -b kafka:9092 --rollback undo.json > reorder.json
  kafvet plan replicas -b kafka:9092 --drain 4 > replicas.json
  kafvet plan fixes -b kafka:9092 --out mend
  kafvet plan recover -b kafka:9092`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say which plan: restart, election, reorder, replicas, fixes or recover")
		},
	}
	cmd.AddCommand(
		restartCommand(), electionCommand(), reorderCommand(), replicasCommand(), planFixesCommand(), recoverCommand(),
	)
	return cmd
}

// leaderPlanFlags are the flags that plan election, plan reorder and plan replicas share.
type leaderPlanFlags struct {
	inputFlags
	topics globs
}

func (p *leaderPlanFlags) register(cmd *cobra.Command) {
	p.inputFlags.register(cmd)
	cmd.Flags().Var(&p.topics, "topic", "change only the topics that match; repeatable")
	format := "json"
	choiceFlag(cmd, &format, "format", "f", "format of stdout", "json")
}

func (p *leaderPlanFlags) load(cmd *cobra.Command, paths []string) (*cluster.Document, error) {
	src, err := p.newSource(cmd, paths)
	if err != nil {
		return nil, err
	}
	src.skipAllBut(cluster.Reassignments)
	return p.loadFrom(cmd, src)
}

// loadFrom reads the cluster. The sections that all these plans need must be complete, and so must any in more.
func (p *leaderPlanFlags) loadFrom(
	cmd *cobra.Command, src *source, more ...cluster.Section,
) (*cluster.Document, error) {
	// A plan that touched a partition in the middle of a move would cancel that move.
	needed := append([]cluster.Section{cluster.Topics, cluster.Partitions, cluster.Reassignments}, more...)
	doc, err := src.loadComplete(cmd.Context(), needed...)
	if err != nil {
		return nil, err
	}
	return doc, checkTopicFlag(p.topics, doc)
}

// checkTopicFlag returns an error if --topic is given and matches none of a cluster's topics.
func checkTopicFlag(topics globs, doc *cluster.Document) error {
	if topics != nil && !slices.ContainsFunc(doc.Topics, func(t cluster.Topic) bool { return topics.match(t.Name) }) {
		return errors.New("--topic matches no topic")
	}
	return nil
}

func electionCommand() *cobra.Command {
	var flags leaderPlanFlags
	cmd := &cobra.Command{
		Use:   "election [PATH...]",
		Short: "Print the JSON with which kafka-leader-election.sh returns leaders to their preferred replicas",
		Example: `  kafvet plan election -b kafka:9092 > election.json
  kafka-leader-election.sh --bootstrap-server kafka:9092 --election-type PREFERRED --path-to-json-file election.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			doc, err := flags.load(cmd, paths)
			if err != nil {
				return err
			}
			election := plan.Elect(doc, flags.topics.match)
			fmt.Fprint(cmd.ErrOrStderr(), election.Advice(doc.Kafka))
			return printJSON(cmd, election)
		},
	}
	flags.register(cmd)
	return cmd
}
