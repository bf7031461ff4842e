package loader

import (
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/format/clients"
	"github.com/kafvet/kafvet/loader/internal/format/compose"
	"github.com/kafvet/kafvet/loader/internal/format/cpansible"
	"github.com/kafvet/kafvet/loader/internal/format/kubernetes"
	"github.com/kafvet/kafvet/loader/internal/format/logconfig"
	"github.com/kafvet/kafvet/loader/internal/format/nodefile"
	"github.com/kafvet/kafvet/loader/internal/format/savedoutput"
	"github.com/kafvet/kafvet/loader/internal/format/snapshot"
	"github.com/kafvet/kafvet/loader/internal/format/terraform"
	"github.com/kafvet/kafvet/loader/internal/format/topicfiles"
)

// formats returns the formats in the order in which they are offered a file. If a format can wrap or use another
// format's text, it must come before that format.
func (s *scope) formats() []format.Format {
	return []format.Format{
		snapshot.Format{},
		terraform.Format{Values: s.values},
		compose.Format{},
		kubernetes.Format{},
		cpansible.Format{},
		topicfiles.Format{},
		savedoutput.Format{},
		nodefile.Format{},
		logconfig.Format{},
		clients.Format{},
	}
}

// formatOptions leaves out clients' and loggers' configs if only clusters are wanted.
func (s *scope) formatOptions() format.Options {
	opts := format.Options{
		Formats:      s.formats(),
		ReadRendered: []format.Format{kubernetes.Format{}, topicfiles.Format{}, nodefile.Format{}},
		Excludes:     s.tree.ExcludeMatcher(s.selection),
	}
	if s.OnlyClusters {
		opts.Skip = []format.Format{logconfig.Format{}, clients.Format{}}
	}
	return opts
}
