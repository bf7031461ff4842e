package kafkatest

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ControllerListener is the name of the controllers' listener. A [Listener] of this name secures that listener
// instead of adding one.
// With Options.Authorizer, the test must then add the nodes' own user to super.users.
const ControllerListener = "CONTROLLER"

// Listener is one more port on every broker.
type Listener struct {
	Name     string
	Protocol string   // as security.protocol names it
	Settings Settings // without listener.name.NAME. in front
	// Host and Port, if set, are advertised in place of the true ones.
	Host, Port string
}

// PlainListener returns a SASL_PLAINTEXT listener on which each user can log in with [PlainLogin].
// Nodes log in to it as the first user, should they need to.
func PlainListener(name string, users ...string) Listener {
	jaas := []string{plainModule(users[0])}
	for _, user := range users {
		jaas = append(jaas, fmt.Sprintf("user_%s=%q", user, Password(user)))
	}
	return Listener{Name: name, Protocol: "SASL_PLAINTEXT", Settings: Settings{
		"sasl.enabled.mechanisms": "PLAIN", "plain.sasl.jaas.config": strings.Join(jaas, " ") + ";",
	}}
}

// PlainLogin returns a client's settings for a [PlainListener].
func PlainLogin(user string) Settings {
	return Settings{
		"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "PLAIN", "sasl.jaas.config": plainModule(user) + ";",
	}
}

func plainModule(user string) string {
	return fmt.Sprintf("org.apache.kafka.common.security.plain.PlainLoginModule required username=%q password=%q",
		user, Password(user))
}

// Secret is part of every password here, so that a test can look for it in any output.
const Secret = "hush-7f3a"

// Password returns a user's password.
func Password(user string) string { return Secret + "-" + user }

// ClientFile writes a file for --command-config. Later settings replace earlier ones.
func ClientFile(tb testing.TB, settings ...Settings) string {
	tb.Helper()
	return write(tb, "client.properties", []byte(Merge(settings...).String()))
}

// Merge returns all the settings in one. Later ones replace earlier ones.
func Merge(settings ...Settings) Settings {
	all := Settings{}
	for _, s := range settings {
		maps.Copy(all, s)
	}
	return all
}

func write(tb testing.TB, name string, data []byte) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	check(tb, os.WriteFile(path, data, 0o600))
	return path
}

// Listener returns the addresses of one of Options.Listeners, as -b takes them.
func (c *Cluster) Listener(name string) string { return joinByID(c.listeners[name]) }

// secure adds the listeners and the authorizer to a node's settings.
func (c *Cluster) secure(id int, s Settings) {
	if c.opts.Authorizer {
		s["super.users"] = "User:ANONYMOUS"
		s["authorizer.class.name"] = "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
		if c.opts.Mode == ZooKeeper {
			s["authorizer.class.name"] = "kafka.security.authorizer.AclAuthorizer"
		}
	}
	if len(c.opts.Listeners) == 0 {
		return
	}
	protocols := []string{"PLAINTEXT:PLAINTEXT"}
	if !slices.ContainsFunc(c.opts.Listeners, func(l Listener) bool { return l.Name == ControllerListener }) {
		protocols = append(protocols, ControllerListener+":PLAINTEXT")
	}
	for _, l := range c.opts.Listeners {
		protocols = append(protocols, l.Name+":"+l.Protocol)
		for key, value := range l.Settings {
			s["listener.name."+strings.ToLower(l.Name)+"."+key] = value
		}
		if l.Name == ControllerListener {
			s["sasl.mechanism.controller.protocol"] = cmp.Or(l.Settings["sasl.enabled.mechanisms"], "GSSAPI")
		}
		if address, ok := c.listeners[l.Name][id]; ok {
			host, port, _ := strings.Cut(address, ":")
			s["listeners"] += "," + l.Name + "://" + address
			s["advertised.listeners"] += "," + l.Name + "://" + net.JoinHostPort(cmp.Or(l.Host, host), cmp.Or(l.Port, port))
		}
	}
	s["listener.security.protocol.map"] = strings.Join(protocols, ",")
}
