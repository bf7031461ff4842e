package platforms

// The operators whose topic resources use their own names for Kafka's keys.
const (
	AivenSpelling = "aiven-operator"
	NAISSpelling  = "nais"
)

// TopicField returns the field and the value with which such an operator's resource sets a topic key.
// It returns false if the resource has no such field.
func TopicField(spelling, key, value string) (field, written string, ok bool) {
	switch spelling {
	case AivenSpelling:
		field, ok = AivenTopicOption(key)
		return field, value, ok
	case NAISSpelling:
		f, ok := NAISFieldFor(key)
		return f.Name, f.FromKafka(value), ok
	}
	return key, value, true
}
