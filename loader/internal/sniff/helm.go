package sniff

import (
	"regexp"
	"slices"
	"strings"
)

var helmTag = regexp.MustCompile(`\{\{[^}]*(\.(Values|Release|Chart)\b|\binclude ")`)

func isHelmTemplate(f *file) bool {
	if !strings.Contains(f.text, "{{") {
		return false
	}
	return helmTag.MatchString(f.text) || f.folder(1) == "templates" && f.ext == ".yaml" && !f.isTemplate
}

func isValuesFile(f *file) bool {
	return oneOf(f.ext, ".yaml", ".yml") && (strings.Contains(f.base, "values") || f.folder(1) == "values")
}

// deploysChart reports whether an entry names a chart of Kafka for something to install.
func deploysChart(f *file, e *entry) bool {
	switch e.key {
	case "chart", "chart_ref", "remoteChart", "chartPath": // Flux, Argo CD, helmfile, Ansible, Skaffold
	case "name": // Chart.yaml, Kustomize, Flux
		isDependency := e.parentKey() == "dependencies" && e.parent.has("repository", "version")
		if !isDependency && !oneOf(e.parentKey(), "helmCharts", "chartRef", "chart") {
			return false
		}
	case "path", "repoURL": // Argo CD
		return e.parent.has("helm") && !e.parent.has("chart") && f.namesBroker(referenceName(e.value))
	default:
		return false
	}
	return isBrokerName(referenceName(e.value))
}

var (
	// deploymentKeys appear in the values of a chart that runs Kafka, and not in a client's.
	deploymentKeys = strings.Fields(`configurationOverrides externalAccess extraConfig heapOpts kraft nodePools
		overrideConfiguration persistence provisioning replicaCount replicas statefulset`)
	// brokerSections show the same if they are mappings, unless there is also an address to connect to.
	brokerSections = strings.Fields("broker controller listeners resources storage zookeeper")
	addressKeys    = strings.Fields(`bootstrap-servers bootstrap.servers bootstrapServers bootstrap_servers
		brokers host hosts url`)
)

func describesDeployment(e *entry) bool {
	brokers := e.get("brokers").text()
	if e.has(deploymentKeys...) || isCount(brokers) && !strings.ContainsAny(brokers, "{$") {
		return true
	}
	return !e.has(addressKeys...) && slices.ContainsFunc(brokerSections, func(key string) bool {
		return e.get(key).isMapping() && !e.get(key).has(addressKeys...)
	})
}

// isKafkaSection reports whether an entry is named for Kafka and describes its deployment, as in an umbrella chart's
// values or a Salt pillar.
func isKafkaSection(f *file, e *entry) bool {
	if len(e.children) == 0 || !isBrokerName(e.key) || isClientSetting(e) {
		return false
	}
	isSaltPillar := f.ext == ".sls" && e.has("config", "lookup", "settings", "version") && !e.has(addressKeys...)
	return describesDeployment(e) || isSaltPillar
}

// isChartValue reports whether an entry is among the values for a chart of Kafka.
func isChartValue(f *file, e *entry) bool {
	if isValuesFile(f) && isKafkaSection(f, e) {
		return true
	}
	if e.key == "" || e.parentKey() != "" {
		return false
	}
	switch top := e.parent; {
	case e.key == "kraft" && e.has("enabled", "clusterId"), // these are in Bitnami's chart
		e.key == "listeners" && e.has("interbroker"),
		e.key == "provisioning" && e.has("topics"),
		e.key == "broker" && e.has("replicaCount") && top.get("controller", "replicaCount") != nil:
		return true
	}
	isDeploymentKey := slices.Contains(deploymentKeys, e.key) || slices.Contains(brokerSections, e.key) && e.isMapping()
	return isDeploymentKey && isNamedForKafkaChart(f)
}

// isNamedForKafkaChart is true of kafka/values-prod.yaml and kafka-values.yaml, and not of kafka/ui-values.yaml.
func isNamedForKafkaChart(f *file) bool {
	if !isValuesFile(f) {
		return false
	}
	return isBrokerName(strings.ReplaceAll(f.stem(), "values", "")) ||
		strings.HasPrefix(f.base, "values") && isBrokerName(f.folder(1))
}
