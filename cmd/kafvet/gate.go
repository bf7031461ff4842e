package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/maintenance"
)

type gateFlags struct {
	in            inputFlags
	out           outputFlags
	stop, retire  nodeIDs
	ignoreOffline bool
	racks         []string
	allowOffline  globs
	wait          waiter
}

func gateCommand() *cobra.Command {
	flags := &gateFlags{}
	cmd := &cobra.Command{
		Use:   "gate [PATH...]",
		Short: "Say whether nodes may stop now, or whether the cluster has recovered",
		Long: `Gate judges the stop of a whole set of nodes at once, for every partition and for the controller quorum.
With --retire, it asks whether they may also go for good. Given no nodes, it asks whether the cluster has recovered.

  safe     exit 0
  wait     exit 1: unsafe now, and safe once replicas catch up or a node returns
  never    exit 1: unsafe even with everything in sync
  unknown  exit 2: something that could change the verdict was not readable`,
		Example: `  kafvet gate -b kafka:9092 --stop 3 --wait 10m && systemctl stop kafka
  kafvet gate -b kafka:9092 --stop-rack eu-west-1a --allow-offline 'scratch.*'
  kafvet gate -b kafka:9092 --retire 4
  kafvet gate -b kafka:9092 --wait 30m
  kafka-topics.sh --bootstrap-server kafka:9092 --describe | kafvet gate - --stop 1,2`,
		RunE: flags.run,
	}
	flags.in.register(cmd)
	flags.in.registerPolicies(cmd)
	flags.out.register(cmd)
	cmd.Flags().Var(&flags.stop, "stop", "the nodes that are to stop")
	cmd.Flags().StringSliceVar(&flags.racks, "stop-rack", nil, "every node of the rack `NAME` is to stop; repeatable")
	cmd.Flags().Var(&flags.retire, "retire", "the nodes that are to go for good")
	cmd.Flags().BoolVar(&flags.ignoreOffline, "ignore-offline", false,
		"for a stop, leave out the partitions that are offline already")
	cmd.Flags().Var(&flags.allowOffline, "allow-offline", "let the topics that match go offline; repeatable")
	cmd.Flags().DurationVar(&flags.wait.limit, "wait", 0, "with -b, poll for up to this long until it is safe")
	cmd.Flags().DurationVar(&flags.wait.interval, "poll-interval", 5*time.Second, "with --wait, the pause between polls")
	cmd.Flags().IntVar(&flags.wait.safePolls, "safe-polls", 3, "with --wait, how many polls in a row must be safe")
	return cmd
}

func (g *gateFlags) validate(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	stops := len(g.stop)+len(g.racks) > 0
	switch {
	// An unset variable must not turn the question into "has it recovered?".
	case given("stop") && len(g.stop) == 0, given("stop-rack") && len(g.racks) == 0:
		return errors.New("--stop or --stop-rack is empty")
	case given("retire") && len(g.retire) == 0:
		return errors.New("--retire is empty")
	case given("retire") && stops:
		return errors.New("--retire judges the stop of its nodes too; give it without --stop and --stop-rack")
	case g.ignoreOffline && !stops:
		return errors.New("--ignore-offline goes with --stop or --stop-rack")
	case g.wait.limit < 0 || g.wait.interval <= 0 || g.wait.safePolls < 1:
		return errors.New("--wait, --poll-interval and --safe-polls must be above zero")
	}
	return nil
}

func (g *gateFlags) run(cmd *cobra.Command, paths []string) error {
	if err := g.validate(cmd); err != nil {
		return err
	}
	src, auditor, err := g.in.sourceAndAuditor(cmd, paths)
	if err != nil {
		return err
	}
	src.limitToGate()
	poll := func(ctx context.Context) (*audit.Result, *cluster.Document) { return g.judge(ctx, src, auditor) }

	var result *audit.Result
	if len(src.liveClusters()) == 1 && g.wait.limit > 0 {
		src.stderr = nil // the waiter prints its own progress
		result = g.wait.pollUntilFinal(cmd.Context(), cmd.ErrOrStderr(), src.liveClusters()[0], poll)
	} else {
		result, _ = poll(cmd.Context())
	}
	errs := append(g.out.write(cmd, result, result.Verdict == audit.Unsure), result.Errors...)
	switch {
	case len(errs) > 0:
		return errs
	case result.Verdict == audit.Unsure:
		return errors.New(maintenance.Obstacle(result))
	case result.Verdict != audit.Safe:
		return errRefused
	}
	return nil
}

// judge reads the cluster once and asks the gate. The document is nil if the input is not exactly one readable cluster.
func (g *gateFlags) judge(ctx context.Context, src *source, auditor *audit.Auditor) (*audit.Result, *cluster.Document) {
	question := maintenance.Question{
		Stop: slices.Concat(g.stop, g.retire), Racks: g.racks, Retire: len(g.retire) > 0,
		IgnoreOffline: g.ignoreOffline, AllowOffline: g.allowOffline, Saved: src.liveClusters() == nil,
	}
	doc, err := src.loadOne(ctx)
	if err != nil {
		return question.Unanswered(ctx, auditor, err), nil
	}
	return question.Ask(ctx, auditor, doc), doc
}
