package patch

import (
	"regexp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/fix"
)

var retentionKey = regexp.MustCompile(`(^|\.)retention\.(ms|minutes|bytes)$`)

// whyNotRename says why a key must not be renamed unattended, or returns "". The risk is that a rename brings into
// force a value that Kafka has ignored so far.
func (c *comparison) whyNotRename(g goal, remaining map[string]bool) string {
	key := catalog.PreferredSynonym(g.Remedy.Rename)
	oldValue, newValue := c.oldHolders[g.Resource].config[key], c.newHolders[g.Resource].config[key]
	old, _ := oldValue.Int()
	n, isNumber := newValue.Int()
	isLimit := retentionKey.MatchString(key) && isNumber && n >= 0
	switch {
	case oldValue.Equal(newValue) && !newValue.IsZero(), isLimit && old > 0 && n > old:
		return ""
	case isLimit && (old < 0 || n < old):
		return "the line's value has never been in force, and would shorten " + key + "; check it, then rename the key"
	case c.mendsFindingOn(fix.Setting{Resource: g.Resource, Key: key}, remaining):
		return ""
	}
	return "the line's value has never been in force, and kafvet cannot tell what it would do; " +
		"check it, then rename the key"
}

// mendsFindingOn reports whether a rule vouches for a setting's new value. It does if it asked for a change to that
// setting that needs no person, and its finding is now gone.
func (c *comparison) mendsFindingOn(setting fix.Setting, remaining map[string]bool) bool {
	isOfSetting := func(change fix.Change) bool {
		reachesAllNodes := change.Resource.Kind == cluster.KindCluster && setting.Resource.Kind == cluster.KindNode
		return change.Key == setting.Key && (change.Resource == setting.Resource || reachesAllNodes)
	}
	return slices.ContainsFunc(c.before.Findings, func(f fix.Finding) bool {
		return f.Remedy.First == "" && slices.ContainsFunc(f.Remedy.Changes, isOfSetting) && !remaining[f.Fingerprint]
	})
}
