package loader

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/live"
)

// readRunning reads the running clusters concurrently.
func readRunning(ctx context.Context, opts Options) []assign.Running {
	clusters := slices.Clone(opts.Fleet)
	if opts.Live != nil {
		clusters = append(clusters, opts.Live)
	}
	running := make([]assign.Running, len(clusters))
	var readers sync.WaitGroup
	for i, l := range clusters {
		readers.Go(func() {
			state := live.Read(ctx, l.options(opts))
			name := cmp.Or(l.Name, state.Kafka.ClusterID, state.Kafka.BootstrapServer, l.CommandConfig)
			running[i] = assign.Running{Name: name, State: state, Alone: l == opts.Live}
		})
	}
	readers.Wait()
	return running
}

func (l *Live) options(opts Options) live.Options {
	version, _ := catalog.ParseVersion(opts.KafkaVersion) // zero if none is given
	progress := l.Progress
	if progress == nil {
		progress = func(string) {}
	}
	return live.Options{
		Bootstrap:           l.BootstrapServer,
		BootstrapController: l.BootstrapController,
		ProbeController:     l.ProbeController,
		CommandConfig:       l.CommandConfig,
		ControllerConfig:    l.ControllerConfig,
		Platform:            cmp.Or(opts.Platform, l.Platform),
		WantsGroup:          l.Groups,
		Timeout:             l.Timeout,
		Fallbacks:           l.Fallbacks,
		Patience:            l.Patience,
		Sample:              l.Sample,
		Version:             version,
		Skip:                l.Skip,
		Progress:            progress,
	}
}
