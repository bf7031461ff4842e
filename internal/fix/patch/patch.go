// Package patch turns findings into edits of the user's files. It keeps an edit only if the files, loaded again with
// that edit in memory, show that it mends its finding and breaks nothing.
package patch

import (
	"context"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
)

// Load reads the inputs, with the content in edited in place of some files, and judges them. The review rules compare
// each cluster with the one of the same ID in earlier, or with itself if earlier is nil.
type Load func(ctx context.Context, edited map[string][]byte, earlier *Loaded) (*Loaded, error)

// Loaded holds the clusters that the inputs declare, with their findings.
type Loaded struct {
	Clusters []Cluster
	// Failures name the inputs that failed to load, and the files that were not read.
	Failures []string
}

// Cluster is a cluster in one environment, as its files declare it.
type Cluster struct {
	fix.Judged
	ID string
	// AsRead is the document as the loader returned it. A [Load] uses it to tell whether it can reuse the findings.
	AsRead *cluster.Document
	// Picked means that its findings are to be mended. The other clusters are only checked for harm.
	Picked bool
}

// Options say what to mend, and how to prove it.
type Options struct {
	Load Load
	// Paths are the files and folders that may be edited.
	Paths []string
	// Rules, if set, are the only rules whose findings are mended.
	Rules []string
	// Running are the live clusters, and Judge runs the rules on them.
	Running []*cluster.Document
	Judge   fix.Judge
	// HideSecrets means that the patch will be shown. It then has no edit whose diff would have to show a secret.
	HideSecrets bool
	// Notes are added to the notes of the patch, and of every suggestion.
	Notes []string
}

// Patch holds the proven edits, and says what became of each finding.
type Patch struct {
	// Mended has what was changed, and Left the reasons for which a remedy was not applied.
	Mended, Left []Outcome
	// WithoutRemedy counts the findings that have advice, but no remedy that a program could apply.
	WithoutRemedy int
	// Notes say what the proof could not see.
	Notes []string

	files []*file
}

// Plan finds all the edits that are safe. It goes on until none is left, as one edit may make another safe.
func Plan(ctx context.Context, opts Options) (*Patch, error) {
	p, err := newPlanner(ctx, opts)
	if err != nil {
		return nil, err
	}
	original := p.loaded
	var mended []*candidate
	// Rounds on nodes and defaults go first, since one default can spare an edit of every topic. A round that accepts
	// nothing switches to the other kind, and the search ends after two such rounds in a row.
	refused := map[bool][]*candidate{} // by onTopics, from the last round of each kind
	onTopics, idleRounds := false, 0
	for idleRounds < 2 {
		r := &round{planner: p}
		if err := r.try(ctx, r.candidates(onTopics)); err != nil {
			return nil, err
		}
		refused[onTopics] = r.refused
		if len(r.accepted) == 0 {
			onTopics = !onTopics
			idleRounds++
			continue
		}
		p.files.apply(editsOf(r.accepted))
		p.loaded = r.result
		mended = append(mended, r.accepted...)
		idleRounds = 0
	}
	return &Patch{
		Mended:        outcomes(mended),
		Left:          outcomes(slices.Concat(refused[false], refused[true])),
		WithoutRemedy: p.countWithoutRemedy(), Notes: p.notes(original, p.loaded, nil), files: p.files.changed(),
	}, nil
}

// planner holds the files and their clusters, with the edits that were accepted so far.
type planner struct {
	Options
	files   *fileSet
	loaded  *Loaded
	running []fix.Judged
	limits  []limits // by cluster
}

func (p *planner) wantsRule(rule string) bool {
	return p.Rules == nil || slices.Contains(p.Rules, rule)
}

func newPlanner(ctx context.Context, opts Options) (*planner, error) {
	loaded, err := opts.Load(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	p := &planner{Options: opts, files: newFileSet(opts.Paths), loaded: loaded}
	for _, doc := range opts.Running {
		judged, err := opts.Judge(ctx, withPrevious(doc, doc))
		if err != nil {
			return nil, err
		}
		p.running = append(p.running, judged)
	}
	for _, c := range loaded.Clusters {
		p.limits = append(p.limits, p.limitsOf(c))
	}
	return p, nil
}

// Cluster returns the cluster with an ID, or nil. A nil Loaded has none.
func (l *Loaded) Cluster(id string) *Cluster {
	for i := 0; l != nil && i < len(l.Clusters); i++ {
		if l.Clusters[i].ID == id {
			return &l.Clusters[i]
		}
	}
	return nil
}

// WithPrevious returns a copy of doc whose Previous is l's cluster of that ID, so that the review rules compare the
// two. If there is no such cluster, they compare doc with itself.
func (l *Loaded) WithPrevious(id string, doc *cluster.Document) *cluster.Document {
	if c := l.Cluster(id); c != nil {
		return withPrevious(doc, c.Document)
	}
	return withPrevious(doc, doc)
}

func withPrevious(doc, previous *cluster.Document) *cluster.Document {
	later, earlier := *doc, *previous
	later.Previous, earlier.Previous = &earlier, nil
	return &later
}
