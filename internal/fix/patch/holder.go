package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/fix/edit"
	"github.com/kafvet/kafvet/internal/platforms"
)

// holder is a node, a topic or a cluster's topic defaults: something that has settings.
type holder struct {
	config  cluster.Config
	origins cluster.Origins
	// declared is where it is declared. envPrefix and spelling say how its keys are written there.
	declared            cluster.Position
	envPrefix, spelling string
	// repeats are the lines that set a key to the same value as a later line does.
	repeats []cluster.Line
}

type holders map[cluster.Resource]holder

func holdersOf(doc *cluster.Document) holders {
	all := holders{doc.Resource(): {config: doc.TopicDefaults, origins: doc.TopicDefaultOrigins}}
	for i := range doc.Nodes {
		n := &doc.Nodes[i]
		all[n.Resource()] = holder{
			config: n.Config, origins: n.Origins, declared: cluster.Position{File: n.File, Line: n.Line}, envPrefix: n.EnvPrefix,
			repeats: slices.DeleteFunc(slices.Clone(doc.Lines), func(l cluster.Line) bool {
				return l.Node != n.Name || l.Problem != cluster.Repeated || !l.Harmless
			}),
		}
	}
	for i := range doc.Topics {
		t := &doc.Topics[i]
		h := holder{config: t.Config, origins: t.Origins}
		if t.Declared != nil {
			h.declared, h.spelling = t.Declared.Position, t.Declared.Spelling
			if strings.Contains(t.Declared.Owner, "aiven_kafka_topic.") {
				h.spelling = platforms.AivenSpelling
			}
		}
		all[t.Resource()] = h
	}
	return all
}

// holderKey returns the key under which a change's holder keeps the setting. A cluster keeps its defaults by topic key.
func holderKey(c fix.Change) string {
	if topicKey, _ := catalog.Counterparts(c.Key); c.Resource.Kind == cluster.KindCluster && topicKey != "" {
		return topicKey
	}
	return c.Key
}

// spell returns a setting as the holder's file would write it. It returns false if the file has no field for the key.
func (h holder) spell(key, value string) (edit.Setting, bool) {
	if h.envPrefix != "" {
		return edit.Setting{Key: h.envPrefix + strings.ToUpper(strings.ReplaceAll(key, ".", "_")), Value: value}, true
	}
	key, value, ok := platforms.TopicField(h.spelling, key, value)
	return edit.Setting{Key: key, Value: value}, ok
}

// spellings returns a copy of the holder for each way in which its keys may be written. A container that takes
// environment variables can mount a properties file too.
func (h holder) spellings() []holder {
	if h.envPrefix == "" {
		return []holder{h}
	}
	mounted := h
	mounted.envPrefix = ""
	return []holder{h, mounted}
}

// neighbours returns the places of the holder's settings, each file's last line first. own are those in the file that
// declares the holder.
func (h holder) neighbours() (own, elsewhere []cluster.Place) {
	var all []cluster.Place
	for key, origin := range h.origins {
		if isInFile(origin) && !origin.Indirect {
			origin.Key = cmp.Or(origin.Key, key)
			all = append(all, origin.Place)
		}
	}
	slices.SortFunc(all, func(a, b cluster.Place) int {
		return cmp.Or(cmp.Compare(a.File, b.File), b.Line-a.Line, cmp.Compare(a.Key, b.Key))
	})
	for _, place := range all {
		if place.File == h.declared.File {
			own = append(own, place)
		} else {
			elsewhere = append(elsewhere, place)
		}
	}
	return own, elsewhere
}

func (h holder) spellAll(changes []fix.Change) (settings []edit.Setting, err error) {
	for _, c := range changes {
		setting, ok := h.spell(c.Key, c.Value.String())
		if !ok {
			return nil, fmt.Errorf("the resource has no field for %s", c.Key)
		}
		settings = append(settings, setting)
	}
	return settings, nil
}
