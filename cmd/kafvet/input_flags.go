package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
	"github.com/kafvet/kafvet/loader"
)

// inputFlags are the flags of every command that reads clusters.
type inputFlags struct {
	configFlags
	live              loader.Live
	fleet             bool
	clusters, values  []string
	profile, platform string
	kafkaVersion      string
	logs              logFlags
}

func (in *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&in.live.BootstrapServer, "bootstrap-server", "b", "",
		"read the running cluster at `HOST:PORT`[,HOST:PORT...]")
	flags.BoolVar(&in.fleet, "live", false, "connect to the clusters in the config, all at once")
	flags.StringSliceVar(&in.clusters, "cluster", nil, "only the cluster `NAME`; repeatable")
	registerValues(cmd, &in.values)
	flags.StringVar(&in.live.BootstrapController, "bootstrap-controller", "",
		"with -b, also read the controllers at `HOST:PORT`")
	flags.StringVar(&in.live.CommandConfig, "command-config", "",
		"connect as this client.properties `FILE` says, as Kafka's tools do")
	flags.StringVar(&in.live.ControllerConfig, "controller-config", "",
		"the same for the controllers, where they need another `FILE`")
	flags.BoolVar(&in.live.ProbeController, "probe-controller", false,
		"with -b, learn the controller's defaults from a validate-only CreateTopics")
	flags.DurationVar(&in.live.Timeout, "timeout", 30*time.Second, "deadline for reading a cluster")
	flags.StringVar(&in.kafkaVersion, "kafka-version", "", "the release `X.Y` that the cluster runs (default: detected)")
	choiceFlag(cmd, &in.profile, "profile", "", "how strict the rules are",
		string(cluster.Production), string(cluster.Development))
	choiceFlag(cmd, &in.platform, "platform", "", "the platform, if kafvet detects the wrong one", cluster.Platforms()...)
	in.configFlags.register(cmd)
}

func registerValues(cmd *cobra.Command, values *[]string) {
	cmd.Flags().StringArrayVar(values, "values", nil,
		"render charts, roles and Terraform modules with this `FILE` of values; repeatable")
}

func (in *inputFlags) registerSample(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&in.live.Sample, "sample", 0,
		"with -b, watch the traffic and the consumer groups for this long")
}

// newSource validates the flags, and combines them with the config file.
func (in *inputFlags) newSource(cmd *cobra.Command, paths []string) (*source, error) {
	cfg, err := in.read(cmd)
	if err != nil {
		return nil, err
	}
	cfg.ProfileOverride = cluster.Profile(in.profile)
	opts := loader.Options{
		Paths: paths, Stdin: cmd.InOrStdin(), Config: cfg, Clusters: in.clusters,
		Values: in.values, Platform: in.platform, KafkaVersion: in.kafkaVersion,
	}
	opts.Note = func(note string) { fmt.Fprintln(cmd.ErrOrStderr(), "note:", quote.Printable(note)) }
	if err := in.logs.apply(&opts); err != nil {
		return nil, err
	}
	connects := in.connects()
	if !connects && len(paths)+len(opts.Logs) == 0 {
		opts.Paths = []string{"."}
	}
	src := &source{options: opts, stderr: cmd.ErrOrStderr()}
	if err := in.validate(cmd, connects); err != nil {
		return nil, err
	}
	return src, in.chooseLiveClusters(src)
}

func (in *inputFlags) connects() bool { return in.live.BootstrapServer != "" || in.fleet }

func (in *inputFlags) validate(cmd *cobra.Command, connects bool) error {
	if err := refuseEmpty(cmd, "bootstrap-server", "command-config", "cluster", "values"); err != nil {
		return err
	}
	switch {
	case in.fleet && in.live.BootstrapServer != "":
		return errors.New("-b reads one cluster, and --live reads those in the config; give only one of them")
	case !connects && (in.live.BootstrapController != "" || in.live.ProbeController):
		return errors.New("--bootstrap-controller and --probe-controller go with -b or --live")
	case !connects && in.live.CommandConfig+in.live.ControllerConfig != "":
		return errors.New("--command-config and --controller-config go with -b or --live; " +
			"without one, kafvet opens no connection")
	case !connects && in.live.Sample != 0:
		return errors.New("--sample goes with -b or --live; a snapshot that was taken with it already has the traffic")
	case in.live.Timeout <= 0 || in.live.Sample < 0:
		return errors.New("--timeout and --sample must be above zero")
	}
	return nil
}

// sourceAndAuditor is newSource for a command that also runs rules.
func (in *inputFlags) sourceAndAuditor(cmd *cobra.Command, paths []string) (*source, *audit.Auditor, error) {
	src, err := in.newSource(cmd, paths)
	if err != nil {
		return nil, nil, err
	}
	auditor, err := newAuditor(cmd.Context(), src.options.Config)
	return src, auditor, err
}
