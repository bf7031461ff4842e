package rights

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// Grant merges the ACLs that differ only in their operation.
type Grant struct {
	// ACL has no operation.
	cluster.ACL
	Operations []string
}

// String says what the grant is about, such as "READ, WRITE on topic shop. (prefixed)".
func (g Grant) String() string {
	text := fmt.Sprintf("%s on %s %s", strings.Join(g.Operations, ", "), strings.ToLower(g.ResourceType), g.ResourceName)
	if g.PatternType != "LITERAL" {
		text += " (" + strings.ToLower(g.PatternType) + ")"
	}
	if g.Host != "*" {
		text += " from " + g.Host
	}
	return text
}

// Principal is all that one principal is granted or denied.
type Principal struct {
	Name   string
	Grants []Grant
}

// TopicSet is the topics to which the same grants apply.
type TopicSet struct {
	Topics []string
	// Grants is empty if no ACL matches them.
	Grants []Grant
}

// grants merges the ACLs, and sorts them by principal and resource. A denial comes first, as it wins.
func (v View) grants() []Grant {
	operations := map[cluster.ACL][]string{}
	for _, acl := range v.Document.ACLs {
		operation := acl.Operation
		acl.Operation, acl.Declared = "", cluster.Position{}
		operations[acl] = append(operations[acl], operation)
	}
	var all []Grant
	for acl, list := range operations {
		slices.Sort(list)
		all = append(all, Grant{acl, slices.Compact(list)})
	}
	slices.SortFunc(all, compareGrants)
	return all
}

func compareGrants(a, b Grant) int {
	return cmp.Or(
		cmp.Compare(a.Principal, b.Principal), cmp.Compare(b.Permission, a.Permission),
		cmp.Compare(a.ResourceType, b.ResourceType), cmp.Compare(a.ResourceName, b.ResourceName),
		cmp.Compare(a.PatternType, b.PatternType), cmp.Compare(a.Host, b.Host),
	)
}

// ByPrincipal returns each principal that an ACL names, sorted.
func (v View) ByPrincipal() (principals []Principal) {
	for _, grant := range v.grants() {
		if len(principals) == 0 || principals[len(principals)-1].Name != grant.Principal {
			principals = append(principals, Principal{Name: grant.Principal})
		}
		last := &principals[len(principals)-1]
		last.Grants = append(last.Grants, grant)
	}
	return principals
}

// ByTopic returns the cluster's topics and those that an ACL names, with the grants that match each.
func (v View) ByTopic() (sets []TopicSet) {
	onTopics := slices.DeleteFunc(v.grants(), func(g Grant) bool { return g.ResourceType != "TOPIC" })
	index := newTopicIndex(onTopics)
	names := slices.Collect(maps.Keys(index.literal))
	for _, topic := range v.Document.Topics {
		names = append(names, topic.Name)
	}
	slices.Sort(names)
	setIndex := map[string]int{} // the position in sets, by the matching grants
	for _, name := range slices.Compact(names) {
		matching := index.matching(name)
		key := fmt.Sprint(matching)
		if _, seen := setIndex[key]; !seen {
			var set TopicSet
			for _, i := range matching {
				set.Grants = append(set.Grants, onTopics[i])
			}
			setIndex[key] = len(sets)
			sets = append(sets, set)
		}
		set := &sets[setIndex[key]]
		set.Topics = append(set.Topics, name)
	}
	return sets
}

// topicIndex holds the positions of grants in a list, by pattern type and resource name.
type topicIndex struct{ literal, prefixed, glob map[string][]int }

func newTopicIndex(grants []Grant) topicIndex {
	index := topicIndex{map[string][]int{}, map[string][]int{}, map[string][]int{}}
	for i, grant := range grants {
		byName := index.literal
		switch {
		case grant.PatternType == "PREFIXED":
			byName = index.prefixed
		case grant.PatternType == "GLOB" || grant.ResourceName == "*": // GLOB is Aiven's
			byName = index.glob
		}
		byName[grant.ResourceName] = append(byName[grant.ResourceName], i)
	}
	return index
}

// matching returns the positions of the grants that match a topic, sorted.
func (x topicIndex) matching(topic string) []int {
	found := slices.Clone(x.literal[topic])
	for end := range len(topic) {
		found = append(found, x.prefixed[topic[:end+1]]...)
	}
	for glob, grants := range x.glob {
		if matches, _ := path.Match(glob, topic); matches { // a broken glob matches nothing
			found = append(found, grants...)
		}
	}
	slices.Sort(found)
	return found
}
