package sniff

// DeclaresTopicOrBroker reports whether a text, which may be a template, declares a topic or a broker. Kafka's other
// resources, such as users and connectors, do not count.
func DeclaresTopicOrBroker(path string, text []byte) bool {
	f := newFile(newFileName(path), text)
	has := func(find finder) bool {
		_, ok := find(f)
		return ok
	}
	return has(judgedResource) || !has(unjudgedResource) && (has(brokerImage) || has(assignedKey) || has(toolCall))
}
