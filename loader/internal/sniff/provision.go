package sniff

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file has the signs of Ansible and Puppet, and of the templates and edits that write a broker's properties.

var puppetKafka = regexp.MustCompile(`(?m)\bkafka::(broker|server|controller|topic)\b|^kafka::\w+:|` +
	`\b(include|contain)[ \t]+(::)?kafka[ \t]*$|\bclass[ \t]*\{[ \t]*["'](::)?kafka["']`)

// puppetClass finds Puppet's classes for Kafka, in a manifest or in Hiera.
func puppetClass(f *file) (match, bool) {
	if f.ext != ".pp" && !strings.Contains(f.lower, "kafka::") {
		return match{}, false
	}
	return f.search(puppetKafka)
}

var (
	// brokerVariable matches the variables of Confluent's playbooks and of the usual roles.
	brokerVariable = regexp.MustCompile(`^kafka_((broker|controller)_\w+|heap\w*|scala_version|(install|data)_dirs?|` +
		`server_(properties|config)\w*)$`)
	// addressVariable matches the variables that tell a client where and how to connect.
	addressVariable = regexp.MustCompile(`_(addr|address|addresses|connect|count|dns|endpoints?|hosts?|hostnames?|` +
		`ips?|list|names?|password|port|servers?|string|topic|ur[il]s?|user|username|version)$`)
	kafkaModule = regexp.MustCompile(`(^|\.)(kafka_(lib|topics?|acls?|quotas?|users?)|msk_(cluster|config))$`)
	fileModule  = regexp.MustCompile(`(^|\.)(lineinfile|blockinfile|replace|ini_file|template|copy)$`)
	configPath  = regexp.MustCompile(`kafka_(broker|controller)\.config_file|` +
		`kafka_(server_)?(config|conf|properties)_(file|path)`)
)

// isAnsibleSetting reports whether an entry is a variable, group, role or task of Ansible that sets Kafka up.
func isAnsibleSetting(f *file, e *entry) bool {
	switch {
	case oneOf(e.key, "", "role", "name") && isBrokerName(roleName(e.value)):
		parentKey := roleName(e.parentKey())
		isImport := oneOf(parentKey, "import_role", "include_role") && !e.parent.has("tasks_from")
		isGroup := parentKey == "groups" && oneOf(e.value, "kafka_broker", "kafka_controller") // in Molecule's inventory
		isDependency := e.key == "role" && parentKey == "dependencies"
		return isImport || isGroup || isDependency || parentKey == "roles" && isRoleOfAnsiblePlay(e)
	case roleName(e.key) == "import_playbook":
		return e.value == "confluent.platform.all" || isBrokerName(roleName(strings.TrimSuffix(path.Base(e.value), ".yml")))
	case oneOf(e.key, "path", "dest") && fileModule.MatchString(e.parentKey()):
		return f.namesKafka && isPropertiesPath(e.value) || configPath.MatchString(e.value)
	case !containsAny(e.key, "kafka", "msk_"):
		return false
	case kafkaModule.MatchString(e.key): // a variable of the same name may only name a topic
		return e.has("resource", "bootstrap_servers", "state", "acl_principal", "api_version") && e.parent.key == ""
	case brokerVariable.MatchString(e.key):
		return !addressVariable.MatchString(e.key) && !oneOf(f.ext, ".tf", ".tfvars", ".hcl", ".sh")
	}
	return isBrokerName(e.key) && e.has("hosts", "children", "vars") &&
		(e.parentKey() == "children" || e.has("vars", "children") || oneOf(e.key, "kafka_broker", "kafka_controller"))
}

// isRoleOfAnsiblePlay reports whether an entry under "roles" is a play's. Users and nodes have roles too.
func isRoleOfAnsiblePlay(e *entry) bool {
	for e.key != "roles" {
		e = e.parent
	}
	return e.parent.has("hosts")
}

// roleName returns a name without its collection or its author.
func roleName(name string) string { return name[strings.LastIndexAny(name, "./")+1:] }

var inventoryGroup = regexp.MustCompile(`(?m)^\[kafka([-_](brokers?|controllers?|servers?))?(:vars|:children)?\]`)

// ansibleByPath finds the Ansible files that their path gives away: an inventory, a group's
// variables, or a role's variables and tasks.
func ansibleByPath(f *file) (match, bool) {
	if containsAny(f.base+"/"+f.folder(1)+"/"+f.folder(2), "hosts", "inventor") {
		if m, ok := f.search(inventoryGroup); ok {
			return m, true
		}
	}
	isSetupTask := f.folder(1) == "tasks" &&
		!containsAny(f.base, "check", "start", "stop", "wait", "verify", "test", "groups")
	inRole := isBrokerName(f.folder(2)) && (oneOf(f.folder(1), "defaults", "vars") || isSetupTask)
	inGroup := containsAny(f.folder(1)+"/"+f.folder(2), "vars", "inventor") &&
		(isBrokerName(f.stem()) || isBrokerName(f.folder(1)))
	if !inRole && !inGroup || !oneOf(f.ext, "", ".yml", ".yaml") {
		return match{}, false
	}
	return anyEntry(func(_ *file, e *entry) bool {
		isOwn := inRole || strings.HasPrefix(e.key, "kafka") && !addressVariable.MatchString(e.key)
		return e.key != "" && isOwn
	})(f)
}

var (
	propertiesName = regexp.MustCompile(`(^|/)(server|kafka|broker|controller|kraft)` +
		`([-_.](server|broker|controller|\d+|\$\S+))*\.properties$`)
	templateLoop = regexp.MustCompile(`\{%[-+]?\s*for\s|\{\{-?\s*range\s|<%.*\.(each|sort|map)\b|%\{~?\s*for\s`)
)

// isPropertiesName reports whether a path has one of the usual names of a broker's properties file. That alone proves
// nothing: Minecraft has a server.properties too.
func isPropertiesName(file string) bool {
	return strings.HasSuffix(file, ".properties") && propertiesName.MatchString(file)
}

// isPropertiesPath is stricter: outside Kafka's own folder, kafka.properties is usually a client's.
func isPropertiesPath(file string) bool {
	isLikelyClient := path.Base(file) == "kafka.properties" && !strings.Contains(path.Dir(file), "kafka")
	return isPropertiesName(file) && !isLikelyClient
}

// propertiesTemplate finds a template that writes a broker's properties from a dictionary, and so contains no key
// itself. It may be a whole file, or an entry of a ConfigMap or a Salt state.
func propertiesTemplate(f *file) (match, bool) {
	if !f.namesKafka {
		return match{}, false
	}
	if isPropertiesName(f.base) && !f.hasClientAddress {
		return f.search(templateLoop)
	}
	return anyEntry(func(f *file, e *entry) bool {
		if !isPropertiesName(e.key) {
			return false
		}
		// A loop's lines are not in the outline, so look past the entry's end.
		firstLines := f.lower[e.start:min(len(f.lower), max(e.end, e.start+200))]
		isSaltState := slices.ContainsFunc(e.children, func(child *entry) bool {
			return strings.HasPrefix(child.key, "file.")
		})
		return isSaltState || templateLoop.MatchString(firstLines) && !strings.Contains(firstLines, "bootstrap")
	})(f)
}

var fileEdit = regexp.MustCompile(`\b(sed|perl) (.* )?(-[a-z]*i\S*|--in-place\S*) |\b(crudini|tee|envsubst) |` +
	` >>? ?\S+\.properties `)

// propertiesEdit finds a command that writes to a broker's file.
func propertiesEdit(f *file) (match, bool) {
	if !f.namesKafka || !strings.Contains(f.lower, ".properties") {
		return match{}, false
	}
	for _, c := range f.commands() {
		if strings.Contains(c.text, ".properties") && fileEdit.MatchString(c.text) && writesProperties(c) {
			return match{offset: c.offset}, true
		}
	}
	return match{}, false
}

func writesProperties(c command) bool {
	text := c.text
	if at := strings.LastIndex(text, "> "); at >= 0 && strings.Contains(text[at:], ".properties") {
		text = text[at:] // what comes before is only read
	}
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		return isPropertiesPath(strings.TrimLeft(word, ">"))
	})
}
