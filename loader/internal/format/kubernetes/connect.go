package kubernetes

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/clientconfig"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

var (
	// serviceHost matches the address of a Service. The groups are its name and its namespace.
	serviceHost = regexp.MustCompile(`^([a-z0-9-]+)(?:\.([a-z0-9-]+)(?:\.svc(?:\..*)?)?)?$`)
	// strimziService matches what Strimzi adds to a cluster's name to name its Services.
	strimziService = regexp.MustCompile(`-kafka-(?:brokers|(?:[a-z0-9]+-)?bootstrap)$`)

	// connectFields are the fields of a KafkaConnect's spec that give a setting, with the operator's defaults.
	connectFields = []struct{ field, key, byDefault string }{
		{"bootstrapServers", "bootstrap.servers", ""},
		{"groupId", "group.id", "connect-cluster"},
		{"configStorageTopic", "config.storage.topic", "connect-cluster-configs"},
		{"offsetStorageTopic", "offset.storage.topic", "connect-cluster-offsets"},
		{"statusStorageTopic", "status.storage.topic", "connect-cluster-status"},
	}
)

// readConnect returns the workers of a KafkaConnect, as one client.
func readConnect(r *resource, x index, tree format.Tree) format.ClientConfig {
	config := r.config()
	s := clientconfig.Setup{
		Client: cluster.Client{Kind: cluster.Connect, File: r.Path(), Line: r.Line}, Partial: r.partial(config),
	}
	assign := func(key string, e nodeconfig.Entry) {
		e.File = r.Path()
		s.Assignments = append(s.Assignments, clientconfig.Assignment{Entry: e, KafkaKey: key})
	}
	for _, f := range connectFields {
		if f.byDefault != "" && s.Partial == "" {
			assign(f.key, nodeconfig.Entry{Value: f.byDefault})
		}
	}
	for _, e := range config.Entries() {
		if e.Key != "bootstrap.servers" && e.Key != "security.protocol" { // the operator ignores these
			assign(e.Key, e)
		}
	}
	for _, f := range connectFields {
		if e := r.specField(f.field).Entry(); e != nil {
			assign(f.key, *e)
		}
	}
	assign("security.protocol", connectProtocol(r))
	file := nodeconfig.File{Path: r.Path(), Entries: config.Entries(), OtherVariables: connectVariables(r)}
	s.Secrets = file.Secrets()

	worker := s.ResolveWorker(tree.Name(r.Path()) + ":connect:" + cmp.Or(r.ref(), strconv.Itoa(r.ordinal)))
	worker.InContainer = true
	for _, address := range clientconfig.Bootstrap(worker) {
		if m := serviceHost.FindStringSubmatch(address.Host); m != nil {
			name := strimziService.ReplaceAllString(m[1], "")
			worker.Refs = append(worker.Refs, x.clusterRef(r, strimziKafka, cmp.Or(m[2], r.namespace), name), name)
		}
	}
	return worker
}

// connectProtocol returns the security.protocol that the operator derives from spec.tls and spec.authentication.
func connectProtocol(r *resource) nodeconfig.Entry {
	tls, method := r.specField("tls"), r.specField("authentication.type")
	e := nodeconfig.Entry{Value: "PLAINTEXT", Unknown: method.Unknown()}
	if tls.IsUncertain() || method.Text() == "custom" {
		e.Unknown = "spec.tls and spec.authentication do not show the protocol"
	}
	if tls.Exists() {
		e.Value = "SSL"
	}
	if method.Exists() && !strings.HasPrefix(method.Text(), "tls") {
		e.Value = "SASL_" + e.Value
	}
	return e
}

// connectVariables returns the variables that a KafkaConnect gives its container.
func connectVariables(r *resource) (entries []nodeconfig.Entry) {
	for _, item := range r.specField("template.connectContainer.env").Items() {
		if e := item.Get("value").Entry(); e != nil {
			e.Key = item.Get("name").Literal()
			entries = append(entries, *e)
		}
	}
	return entries
}
