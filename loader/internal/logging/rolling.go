package logging

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// rollingFile is a RollingFile appender of log4j2.
type rollingFile struct {
	*appender
	pattern string
	deletes []*element
}

// readRolling works out when a RollingFile rolls, and what its strategy keeps before any Delete action is considered.
func (c *log4j2Config) readRolling(a *appender, e *element) {
	pattern := c.get(e, "filepattern")
	strategy := e.first("defaultrolloverstrategy", "directwriterolloverstrategy")
	triggers := triggersOf(e)
	direct := a.Path == "" || strategy != nil && strategy.kind == "directwriterolloverstrategy"
	dated, counted := dateConverter.MatchString(pattern), indexConverter.MatchString(pattern)
	bySize, byTime := slices.Contains(triggers, "sizebased"), slices.Contains(triggers, "timebased")
	switch {
	case e.has(func(e *element) bool { return !isKnown(e.kind) }), hasUnknownName(pattern) && !dated && !counted:
		a.unknownReason = "how an appender rolls comes from a lookup or a template"
	case pattern == "" || len(triggers) == 0:
		a.unknownReason = "log4j2 cannot build a RollingFile that lacks a filePattern or a triggering policy, " +
			"and its lines are lost"
	case byTime && !dated:
		a.unknownReason = "log4j2 cannot build a RollingFile with a TimeBasedTriggeringPolicy " +
			"and no date in its filePattern, and its lines are lost"
	case a.Path == "" && strategy != nil && strategy.kind == "defaultrolloverstrategy":
		a.unknownReason = "log4j2 cannot build a RollingFile with a DefaultRolloverStrategy and no fileName, " +
			"and its lines are lost"
	case bySize && pattern != a.Path && (counted || !direct):
		a.Rolls = cluster.RollsBySize
	case byTime || slices.Contains(triggers, "cron") || dated && bySize:
		a.Rolls = cluster.RollsByTime
	default:
		a.Rolls, a.Limit = cluster.RollsNever, cluster.NoLimit
	}
	a.Path = cmp.Or(a.Path, pattern)
	if a.unknownReason != "" || a.Rolls == cluster.RollsNever {
		return
	}
	c.rollingFiles = append(c.rollingFiles, &rollingFile{a, pattern, strategy.all("delete")})
	c.setIndexLimit(a, pattern, strategy, direct)
	if e.first("delete") != nil {
		a.Idle = "a Delete action does nothing outside the rollover strategy"
	}
}

// hasUnknownName reports whether the last part of a filePattern has an unresolved lookup.
func hasUnknownName(pattern string) bool {
	return !isKnown(pattern[strings.LastIndexByte(pattern, '/')+1:])
}

// triggersOf returns the kinds of an appender's triggering policies. Only the first counts, unless
// they are wrapped in Policies.
func triggersOf(e *element) []string {
	var kinds []string
	for _, child := range e.children {
		if child.kind == "policies" || strings.HasSuffix(child.kind, "triggeringpolicy") {
			child.walk(func(policy *element) {
				kinds = append(kinds, strings.TrimSuffix(policy.kind, "triggeringpolicy"))
			})
			break
		}
	}
	return kinds
}

// setIndexLimit sets the limit that the %i counter gives. The counter covers only the files that share a date.
func (c *log4j2Config) setIndexLimit(a *appender, pattern string, strategy *element, direct bool) {
	index := strings.ToLower(c.get(strategy, "fileindex"))
	capped := index != "nomax"
	if direct {
		index = c.get(strategy, "maxfiles")
		n, err := strconv.Atoi(index)
		capped = err == nil && n >= 0
	}
	switch counted := indexConverter.MatchString(pattern); {
	case growsByDate(pattern):
		a.Limit = cluster.NoLimit
		if c.get(strategy, "max")+c.get(strategy, "maxfiles") != "" {
			a.Idle = "max counts only the files that have the same date in their names"
		}
	case counted && !isKnown(index), hasUnknownName(pattern) && !counted:
		a.unknownReason = "how many files an appender keeps comes from a lookup or a template"
	case counted && !capped:
		a.Limit = cluster.NoLimit
	default: // with no counter, each rolled file takes the place of the last
		a.Limit = cluster.CountLimit
	}
}

// applyDeletes tightens each appender's limit by the Delete actions that match its files. An action
// runs only when its own appender rolls. So another appender's action is relied on only if that
// appender writes the server log: a quieter log may never roll.
func (c *log4j2Config) applyDeletes() {
	used, _ := c.usedAppenders()
	serverLog, _ := c.appendersOf("kafka.server")
	for _, r := range c.rollingFiles {
		found := []cluster.LogLimit{r.Limit}
		for _, owner := range c.rollingFiles {
			for _, action := range owner.deletes {
				switch limit, idle := c.deleteLimit(action, sampleName(r.pattern)); {
				case owner == r:
					found = append(found, limit)
					r.Idle = cmp.Or(idle, r.Idle)
				case slices.Contains(serverLog, owner.Name):
					found = append(found, limit)
				case used[owner.Name] && limit != cluster.NoLimit:
					found = append(found, "")
				}
			}
		}
		r.Limit = strictest(found)
		switch r.Limit {
		case cluster.NoLimit:
		case "":
			r.Idle = ""
			r.unknownReason = cmp.Or(r.unknownReason, "kafvet cannot tell whether a Delete action reaches an appender's files")
		default:
			r.Idle, r.unknownReason = "", ""
		}
	}
}
