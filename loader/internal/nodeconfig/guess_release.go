package nodeconfig

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// Guess is the Kafka release that a cluster's files appear to be for.
type Guess struct {
	Release *catalog.Release
	// HeldBack, if set, is a line that rules out a newer release. The line may be a leftover or a mistake, so the newer
	// release may still be in use.
	HeldBack *cluster.Line
	// Refused are the lines that a newer release would refuse, if nothing else rules that release out.
	Refused []cluster.Line
}

// GuessRelease guesses the release for the files of one cluster. Among the releases that know the most of their keys,
// it picks the newest that accepts every line, or else simply the newest.
func GuessRelease(files []*File) Guess {
	onZooKeeper := slices.ContainsFunc(files, func(f *File) bool { return f.Mode() == cluster.ZooKeeper })
	var trials []trial
	for _, release := range slices.Backward(candidates(files)) {
		if onZooKeeper && release.Version.AtLeast(4, 0) {
			continue
		}
		trials = append(trials, tryRelease(release, files))
		if len(trials[0].unknown)+len(trials[0].refused) == 0 {
			return Guess{Release: release}
		}
	}
	fewest := len(slices.MinFunc(trials, func(a, b trial) int { return len(a.unknown) - len(b.unknown) }).unknown)
	best := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return len(t.unknown) > fewest })
	guess := Guess{Release: best[0].release}
	if at := slices.IndexFunc(best, func(t trial) bool { return len(t.refused) == 0 }); at >= 0 {
		guess = Guess{Release: best[at].release, Refused: best[0].refused}
	}
	if newest := trials[0]; guess.Release != newest.release {
		guess.HeldBack = &slices.Concat(newest.unknown, newest.refused)[0]
	}
	return guess
}

// candidates returns the recent releases, oldest first. If a file names an authorizer that was removed before those,
// the last release to have it comes first. Unlike an old key, such a class cannot be a leftover, because no later
// release would start with it.
func candidates(files []*File) []*catalog.Release {
	recent := catalog.Recent()
	for _, file := range files {
		authorizer, _ := file.lookup(authorizerKey)
		for _, release := range slices.Backward(catalog.Releases()) {
			key := release.Key(catalog.PlugIn, authorizer.Value)
			if key != nil && key.Last.Before(recent[0].Version) {
				return append([]*catalog.Release{release}, recent...)
			}
		}
	}
	return recent
}

// trial is the result of reading the files as one release: the lines whose keys it lacks, and the
// lines that it refuses.
type trial struct {
	release          *catalog.Release
	unknown, refused []cluster.Line
}

func tryRelease(release *catalog.Release, files []*File) trial {
	t := trial{release: release}
	for _, file := range files {
		for _, line := range file.Read(release).Lines {
			switch {
			case line.Problem == cluster.Invalid:
				line.Problem = cluster.InvalidLater
				line.Detail = "Kafka " + release.Version.String() + " would refuse to start: " + line.Detail
				t.refused = append(t.refused, line)
			case line.Problem == cluster.TooNew, line.Problem == cluster.Removed && isInRecentRelease(line.Key):
				t.unknown = append(t.unknown, line)
			}
		}
	}
	return t
}

func isInRecentRelease(key string) bool {
	return slices.ContainsFunc(catalog.Recent(), func(r *catalog.Release) bool {
		return r.Key(catalog.Broker, key) != nil
	})
}
