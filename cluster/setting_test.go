package cluster

import "testing"

func TestSourcesRank(t *testing.T) {
	ranked := []Source{
		FromTopic, FromDescribed, FromDynamicBroker, FromDynamicDefault, FromFile, FromStatic, FromStated, FromDefault,
	}
	for i, stronger := range ranked {
		for _, weaker := range ranked[i+1:] {
			if stronger.Compare(weaker) >= 0 || weaker.Compare(stronger) <= 0 {
				t.Errorf("%s does not outrank %s", stronger, weaker)
			}
		}
	}
	for source, want := range map[Source]bool{
		FromTopic: true, FromDynamicDefault: true, FromFile: false, FromStated: false, FromDefault: false, "": false,
	} {
		if source.Dynamic() != want {
			t.Errorf("%q is dynamic: %v", source, !want)
		}
	}
}

func TestTopicSetting(t *testing.T) {
	const key = "retention.ms"
	hour, own := ValueOf[int64](3600000), ValueOf[int64](5)
	inFile := Place{Source: FromFile, Key: "log.retention.hours", File: "a.properties", Line: 3}
	stock := Layer{Place{Source: FromDefault}, ValueOf[int64](168)}
	inherited := Origin{Place: inFile, Written: ValueOf[int64](1), Overrides: []Layer{stock}}
	doc := Document{TopicDefaults: Config{key: hour}, TopicDefaultOrigins: Origins{key: inherited}}

	onTopic, described := Origin{Place: Place{Source: FromTopic}}, Origin{Place: Place{Source: FromDescribed}}
	overriding := Origin{Place: onTopic.Place, Overrides: []Layer{{inFile, ValueOf[int64](1)}, stock}}
	for _, c := range []struct {
		name  string
		topic Topic
		want  Setting
	}{
		{"inherited", Topic{Config: Config{}}, Setting{hour, inherited}},
		{"its own overrides each layer, as written", Topic{Config: Config{key: own}}, Setting{own, overriding}},
		{
			"its own is unknown, and not the default",
			Topic{Config: Config{}, Origins: Origins{key: onTopic}}, Setting{Origin: overriding},
		},
		{
			"described, and so perhaps inherited",
			Topic{Config: Config{key: own}, Origins: Origins{key: described}}, Setting{own, described},
		},
		{"its config was not read", Topic{}, Setting{}},
	} {
		t.Run(c.name, func(t *testing.T) { wantEqual(t, doc.TopicSetting(&c.topic, key), c.want) })
	}
	wantEqual(t, doc.TopicDefault("segment.ms").Layers(), nil)
}
