package logging

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gobwas/glob"

	"github.com/kafvet/kafvet/cluster"
)

// Each condition of a Delete action is evaluated against a sample file name, and gives the limit that it puts on such
// files: NoLimit if it never accepts them, alwaysDeletes if it accepts them all, and "" if that is unknown.
const alwaysDeletes cluster.LogLimit = "always"

// strictness orders the limits, loosest first. An unknown limit comes second, because it may be no limit at all.
var strictness = []cluster.LogLimit{
	cluster.NoLimit, "", cluster.AgeLimit, cluster.CountLimit, cluster.SizeLimit, alwaysDeletes,
}

// These match the durations and sizes that log4j2 accepts.
var (
	durationShape = regexp.MustCompile(`(?i)^P?(\d+D)?(T?(\d+H)?(\d+M)?(\d+S)?)?$`)
	sizeShape     = regexp.MustCompile(`(?i)^\d+([.,]\d+)?\s*[KMGT]?B?$`)
)

func byStrictness(a, b cluster.LogLimit) int {
	return slices.Index(strictness, a) - slices.Index(strictness, b)
}

func strictest(limits []cluster.LogLimit) cluster.LogLimit {
	return slices.MaxFunc(append(limits, cluster.NoLimit), byStrictness)
}

func loosest(limits []cluster.LogLimit) cluster.LogLimit {
	return slices.MinFunc(append(limits, alwaysDeletes), byStrictness)
}

// deleteLimit returns the limit that a Delete action puts on rolled files named like sample. If there
// is no limit, it also says why.
func (c *log4j2Config) deleteLimit(action *element, sample string) (cluster.LogLimit, string) {
	base, testMode := c.get(action, "basepath"), c.get(action, "testmode")
	relative, inside := relativePath(base, sample)
	depth, err := strconv.Atoi(c.get(action, "maxdepth"))
	if err != nil {
		depth = 1
	}
	deeper := strings.Count(relative, "/") >= depth
	lacksSysPrefix := strings.Contains(action.attrs["basepath"], "${"+logsDir+"}") &&
		strings.Contains(sample, "${sys:"+logsDir+"}")
	switch {
	case strings.EqualFold(testMode, "true"):
		return cluster.NoLimit, "the Delete action is in testMode"
	case !inside && lacksSysPrefix:
		return cluster.NoLimit,
			"the basePath of the Delete action has ${" + logsDir + "}, which is not ${sys:" + logsDir + "}"
	case !inside && (base == "" || knownToDiffer(base, path.Dir(sample))):
		return cluster.NoLimit, "the rolled files are not below the basePath of the Delete action"
	case !inside, !isKnown(testMode), !isKnown(path.Dir(relative)), deeper && !isKnown(c.get(action, "maxdepth")):
		return "", ""
	case deeper:
		return cluster.NoLimit, "the rolled files are deeper than the maxDepth of the Delete action"
	}
	conditions := c.conditions(action, relative)
	switch limit := loosest(conditions); {
	case len(conditions) == 0:
		return cluster.NoLimit, "the Delete action has no valid condition"
	case limit == cluster.NoLimit:
		return limit, "the conditions of the Delete action never match the rolled files"
	case limit == alwaysDeletes:
		return cluster.CountLimit, ""
	default:
		return limit, ""
	}
}

// relativePath returns a file's path relative to a folder, and whether the file is known to be inside that folder.
func relativePath(folder, file string) (string, bool) {
	if folder == "" {
		return "", false
	}
	folder, file = path.Clean(folder), path.Clean(file)
	if folder == "." {
		return file, isKnown(path.Dir(file)) && !path.IsAbs(file) && !strings.HasPrefix(file, "../")
	}
	return strings.CutPrefix(file, strings.TrimSuffix(folder, "/")+"/")
}

// knownToDiffer reports whether two folders can be told apart without resolving any lookup.
func knownToDiffer(a, b string) bool {
	left, right := strings.Split(path.Clean(a), "/"), strings.Split(path.Clean(b), "/")
	for len(left) > 0 && len(right) > 0 && left[0] == right[0] {
		left, right = left[1:], right[1:]
	}
	return path.IsAbs(a) == path.IsAbs(b) && isKnown(path.Join(left...)+path.Join(right...))
}

// conditions evaluates the children of an element. Like log4j2, it drops those that cannot be built.
func (c *log4j2Config) conditions(parent *element, file string) []cluster.LogLimit {
	var limits []cluster.LogLimit
	for _, e := range parent.children {
		if limit, valid := c.condition(e, file); valid {
			limits = append(limits, limit)
		}
	}
	return limits
}

func (c *log4j2Config) condition(e *element, file string) (limit cluster.LogLimit, valid bool) {
	nested := c.conditions(e, file)
	age, exceeds := c.get(e, "age"), c.get(e, "exceeds")
	switch e.kind {
	case "ifall":
		return loosest(nested), len(nested) > 0
	case "ifany":
		return strictest(nested), len(nested) > 0
	case "ifnot":
		return negate(loosest(nested)), len(nested) > 0
	case "iffilename":
		limit = nameMatches(c.get(e, "glob"), c.get(e, "regex"), file)
		valid = e.attrs["glob"]+e.attrs["regex"] != ""
	case "iflastmodified":
		limit = cluster.AgeLimit
		valid = age != "" && (!isKnown(age) || durationShape.MatchString(age))
	case "ifaccumulatedfilecount":
		n, err := strconv.Atoi(exceeds)
		limit = cluster.CountLimit
		valid = err != nil || n > 0
		if err != nil && isKnown(exceeds) {
			limit = cluster.NoLimit
		}
	case "ifaccumulatedfilesize":
		limit, valid = cluster.SizeLimit, true
		if isKnown(exceeds) && !sizeShape.MatchString(exceeds) {
			limit = cluster.NoLimit
		}
	default: // a script, or a plugin
		return "", e.kind != "sortbymodificationtime"
	}
	return loosest(append(nested, limit)), valid
}

// negate evaluates IfNot. Negating a limit spares the oldest files, and so limits nothing.
func negate(limit cluster.LogLimit) cluster.LogLimit {
	switch limit {
	case "":
		return ""
	case cluster.NoLimit:
		return alwaysDeletes
	default:
		return cluster.NoLimit
	}
}

func nameMatches(globText, regexText, file string) cluster.LogLimit {
	// An unresolved lookup matches only itself or a wildcard.
	flatten := strings.NewReplacer("${", "", "}", "")
	certain := isKnown(globText + regexText + file)
	var matches bool
	if globText != "" {
		if !certain {
			globText, file = flatten.Replace(globText), flatten.Replace(file)
		}
		pattern, err := glob.Compile(strings.TrimPrefix(globText, "glob:"), '/')
		matches = err == nil && pattern.Match(file)
		certain = certain && err == nil
	} else {
		pattern, err := regexp.Compile("^(?:" + strings.TrimPrefix(regexText, "regex:") + ")$")
		matches = err == nil && pattern.MatchString(file)
		certain = certain && err == nil
	}
	switch {
	case matches:
		return alwaysDeletes
	case certain:
		return cluster.NoLimit
	}
	return ""
}
