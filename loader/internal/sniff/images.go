package sniff

import (
	"regexp"
	"slices"
	"strings"
)

// isBrokerImage reports whether an image starts a broker when it is given no command. Strimzi's does not.
func isBrokerImage(image string) bool {
	name := referenceName(image)
	return isBrokerName(name) && !strings.Contains(image, "strimzi/") && !strings.Contains(name, "topic")
}

// brokerImage finds a container that runs a broker. A container with its own command is usually there for the image's
// tools. If it does start a broker, another sign finds the command or its keys.
func brokerImage(f *file) (match, bool) {
	if strings.Contains(f.base, "dockerfile") || strings.Contains(f.base, "containerfile") {
		return brokerDockerfile(f)
	}
	return anyEntry(isBrokerContainer)(f)
}

func isBrokerContainer(f *file, e *entry) bool {
	switch {
	case oneOf(e.key, "", "name") && e.parentKey() == "services": // GitLab CI
		return strings.ContainsAny(e.value, "/:") && isBrokerImage(e.value)
	case e.key == "repository" && e.parentKey() == "image", oneOf(e.key, "name", "newName") && e.parentKey() == "images":
		return isBrokerImage(e.value) && f.namesBroker(referenceName(e.value)) && !e.isUnder(isToolboxKey)
	case !oneOf(e.key, "image", "Image") || !isBrokerImage(e.value) || !f.namesBroker(referenceName(e.value)):
		return false
	case e.parent.has("ports", "port_map") && strings.Contains(f.lower[e.parent.start:e.parent.end], "9092"):
		return true
	}
	isJobImage := e.parent.has("script", "steps", "commands") || strings.Contains(f.base, "gitlab-ci") ||
		e.isUnder(isToolboxKey)
	return !isJobImage && !e.parent.has(commandKeys...)
}

// isToolboxKey reports whether the images below a key are run for their tools.
func isToolboxKey(key string) bool {
	return key == "container" || slices.ContainsFunc(splitWords(key), func(word string) bool {
		return oneOf(word, "init", "client", "hook", "hooks", "wait", "tools")
	})
}

var (
	dockerFrom    = regexp.MustCompile(`(?m)^from[ \t]+(?:--\S+[ \t]+)*(\S+)`)
	dockerCommand = regexp.MustCompile(`(?m)^(cmd|entrypoint)\b`)
)

func brokerDockerfile(f *file) (match, bool) {
	stages := dockerFrom.FindAllStringSubmatchIndex(f.lower, -1)
	if len(stages) == 0 {
		return match{}, false
	}
	last := stages[len(stages)-1]
	rest := f.lower[last[1]:]
	keepsBroker := !dockerCommand.MatchString(rest) || containsAny(rest, "9092", "server.properties")
	return match{offset: last[0]}, isBrokerImage(f.lower[last[2]:last[3]]) && keepsBroker
}
