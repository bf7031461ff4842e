package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/maintenance"
	"github.com/kafvet/kafvet/internal/plan"
)

type restartFlags struct {
	in           inputFlags
	options      plan.RestartOptions
	allowOffline globs
	format       string
}

func restartCommand() *cobra.Command {
	flags := &restartFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "restart [PATH...]",
		Short: "Print batches of nodes that can each stop together, the active controller last",
		Long: `Restart plans a rolling restart. Each batch passes the gate once the cluster has recovered from the one
before, so ask the gate, with --wait, before each. With no safe plan it exits 1, and names what blocks each node.`,
		Example: `  kafvet plan restart -b kafka:9092
  kafvet plan restart -b kafka:9092 --by-rack --max-batch 5 --format json
  kafvet plan restart -b kafka:9092 --done 1,2 --format ids`,
		RunE: flags.run,
	}
	flags.in.register(cmd)
	flags.in.registerPolicies(cmd)
	cmd.Flags().IntVar(&flags.options.MaxBatch, "max-batch", 0,
		"at most `N` nodes in a batch (default 1, or with --by-rack any number)")
	cmd.Flags().BoolVar(&flags.options.ByRack, "by-rack", false, "restart a rack at a time, where that is safe")
	cmd.Flags().Var((*nodeIDs)(&flags.options.Done), "done", "nodes to leave out, as they have been restarted")
	cmd.Flags().Var(&flags.allowOffline, "allow-offline", "let the topics that match go offline; repeatable")
	choiceFlag(cmd, &flags.format, "format", "f", "format of stdout", "text", "json", "ids")
	return cmd
}

func (r *restartFlags) run(cmd *cobra.Command, paths []string) error {
	switch {
	case cmd.Flags().Changed("max-batch") && r.options.MaxBatch < 1:
		return errors.New("--max-batch must be at least 1")
	case r.options.MaxBatch == 0 && !r.options.ByRack:
		r.options.MaxBatch = 1
	}
	src, auditor, err := r.in.sourceAndAuditor(cmd, paths)
	if err != nil {
		return err
	}
	src.limitToGate()
	doc, err := src.loadComplete(cmd.Context(), cluster.Topics, cluster.Partitions)
	if err != nil {
		return err
	}
	restart, err := maintenance.PlanRestart(cmd.Context(), auditor, doc, r.allowOffline, r.options)
	if err != nil {
		return err
	}
	return r.print(cmd, restart)
}

func (r *restartFlags) print(cmd *cobra.Command, restart *plan.Restart) (err error) {
	switch r.format {
	case "text":
		err = printText(cmd, restart.Text()+restart.Caveats())
	case "json":
		fmt.Fprint(cmd.ErrOrStderr(), restart.Caveats())
		err = printJSON(cmd, restart)
	case "ids":
		fmt.Fprint(cmd.ErrOrStderr(), restart.Caveats())
		var lines strings.Builder
		for _, batch := range restart.Batches {
			fmt.Fprintln(&lines, (*nodeIDs)(&batch))
		}
		err = printText(cmd, lines.String())
	}
	if err == nil && len(restart.Blocked) > 0 {
		return errRefused
	}
	return err
}
