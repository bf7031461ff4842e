package image

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

var saslListener = regexp.MustCompile(`SASL_.*://`)

// checkConfluent notes each variable that makes the image's configure script exit, by being set or by being missing.
func (n *Node) checkConfluent() {
	if n.isCustom {
		return
	}
	for _, name := range []string{"KAFKA_ADVERTISED_PORT", "KAFKA_ADVERTISED_HOST", "KAFKA_HOST", "KAFKA_PORT"} {
		if v := n.knownVariable(name); v.Text != "" {
			n.noteInvalid(v, "the Confluent image exits if "+name+" is set; use KAFKA_ADVERTISED_LISTENERS")
		}
	}
	if link := n.container.ServiceLink; link != nil && n.container.Partial == "" {
		n.noteInvalid(*link, "the Confluent image exits if KAFKA_PORT is set, as Kubernetes does for a Service named kafka; "+
			"set enableServiceLinks: false")
	}
	roles, advertised := n.knownVariable("KAFKA_PROCESS_ROLES"), n.knownVariable("KAFKA_ADVERTISED_LISTENERS")
	if version := n.Image.Version(); roles.Text != "" && (version == "" || version >= "3.4") {
		n.requireVariables(roles, "CLUSTER_ID")
		if roles.Text != "controller" {
			n.requireVariables(roles, "KAFKA_ADVERTISED_LISTENERS")
		} else if advertised.Text != "" {
			n.noteInvalid(advertised, "the Confluent image exits if a controller has KAFKA_ADVERTISED_LISTENERS; remove it")
			return
		}
	}
	if zooKeeper := n.knownVariable("KAFKA_ZOOKEEPER_CONNECT"); zooKeeper.Text != "" && n.Mode() == cluster.ZooKeeper {
		n.requireVariables(zooKeeper, "KAFKA_ADVERTISED_LISTENERS")
	}
	if strings.Contains(advertised.Text, "SSL://") {
		n.requireVariables(advertised,
			"KAFKA_SSL_KEYSTORE_FILENAME", "KAFKA_SSL_KEY_CREDENTIALS", "KAFKA_SSL_KEYSTORE_CREDENTIALS")
		if auth := n.knownVariable("KAFKA_SSL_CLIENT_AUTH"); auth.Text == "required" || auth.Text == "requested" {
			n.requireVariables(auth, "KAFKA_SSL_TRUSTSTORE_FILENAME", "KAFKA_SSL_TRUSTSTORE_CREDENTIALS")
		}
	}
	if saslListener.MatchString(advertised.Text) {
		n.requireVariables(advertised, "KAFKA_OPTS")
	}
}

// knownVariable returns a variable if its value is known, and otherwise the zero Variable.
func (n *Node) knownVariable(name string) Variable {
	if v, _ := n.Env.Get(name); v.Unknown == "" {
		return v
	}
	return Variable{}
}

// requireVariables notes cause as invalid if any of the named variables, which the image needs with it, is missing.
func (n *Node) requireVariables(cause Variable, names ...string) {
	var missing []string
	for _, name := range names {
		if v, _ := n.Env.Get(name); v.Text+v.Unknown == "" {
			missing = append(missing, name)
		}
	}
	if missing != nil && n.container.Partial == "" {
		n.noteInvalid(cause,
			"with this "+cause.Name+", the Confluent image exits unless it is given "+strings.Join(missing, ", "))
	}
}

func (n *Node) noteInvalid(v Variable, detail string) {
	key, _ := n.family.settingKey(v.Name)
	n.Lines = append(n.Lines, cluster.Line{
		File: cmp.Or(v.File, n.Path), Line: v.Line, Key: key, Problem: cluster.Invalid, Detail: detail,
	})
}
