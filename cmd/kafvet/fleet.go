package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/spell"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader"
)

// chooseLiveClusters decides which running clusters to read. Only -b and --live cause a connection; a file never does.
func (in *inputFlags) chooseLiveClusters(src *source) error {
	if !in.connects() {
		return nil
	}
	names := src.options.Config.ClusterNames()
	for _, name := range src.options.Clusters {
		if !slices.Contains(names, name) {
			return fmt.Errorf("--cluster: the config has no cluster %q%s", name, spell.Hint(name, names))
		}
	}
	isLeftOut := func(c config.Cluster) bool { return !src.selects(c.Name) }
	selected := slices.DeleteFunc(slices.Clone(src.options.Config.Clusters), isLeftOut)
	if in.live.BootstrapServer != "" {
		at := slices.IndexFunc(selected, func(c config.Cluster) bool {
			return src.options.Clusters != nil || c.BootstrapServer == in.live.BootstrapServer
		})
		switch {
		case len(src.options.Clusters) > 1:
			return errors.New("-b reads one cluster, but --cluster names several; use --live")
		case at >= 0:
			src.options.Live = in.liveOptions(selected[at])
		default:
			src.options.Live = &in.live
		}
		return nil
	}
	for _, c := range selected {
		switch {
		case c.BootstrapServer != "" || c.CommandConfig != "":
			src.options.Fleet = append(src.options.Fleet, in.liveOptions(c))
		case src.options.Clusters != nil || len(c.Paths) == 0:
			src.unreachable = append(src.unreachable, textfile.Errorf(c.File, c.Line,
				"cluster %s has neither a bootstrap_server nor a command_config for --live", c.Name).Error())
		default:
			src.filesOnly = append(src.filesOnly, c.Name)
		}
	}
	switch {
	case src.options.Fleet == nil && src.unreachable != nil:
		return src.unreachable
	case src.options.Fleet == nil && in.live.CommandConfig != "":
		src.options.Live = &in.live
	case src.options.Fleet == nil:
		return errors.New("--live: no cluster in the config has a bootstrap_server or a command_config")
	case len(src.options.Fleet) > 1 && in.live.BootstrapController != "":
		return errors.New("--bootstrap-controller works with one cluster; give each its bootstrap_controller in the config")
	}
	return nil
}

// liveOptions returns how to read one of the config's clusters. The flags outrank the file.
func (in *inputFlags) liveOptions(c config.Cluster) *loader.Live {
	live := in.live
	live.Name = c.Name
	live.Platform = string(c.Platform)
	live.ProbeController = live.ProbeController || c.ProbeController
	live.BootstrapServer = cmp.Or(live.BootstrapServer, c.BootstrapServer)
	live.BootstrapController = cmp.Or(live.BootstrapController, c.BootstrapController)
	live.CommandConfig = cmp.Or(live.CommandConfig, c.CommandConfig)
	live.ControllerConfig = cmp.Or(live.ControllerConfig, c.ControllerConfig)
	return &live
}

// selects reports whether --cluster includes a cluster. Without that flag, all are included.
func (s *source) selects(name string) bool {
	return s.options.Clusters == nil || slices.Contains(s.options.Clusters, name)
}

// liveClusters returns the clusters to connect to.
func (s *source) liveClusters() []*loader.Live {
	if s.options.Live != nil {
		return []*loader.Live{s.options.Live}
	}
	return s.options.Fleet
}
