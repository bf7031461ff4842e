//go:build e2e

package loader

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/kafvet/kafvet/internal/catalog"
)

// mutator changes a good file in one of the ways that people do.
type mutator struct {
	*rand.Rand
	release *catalog.Release
}

func pick[T any](m mutator, from ...T) T { return from[m.IntN(len(from))] }

var oddValues = []string{
	"1.2e+07", "9223372036854775807", "9223372036854775808", "2147483647", "2147483648", "32768", "-1", "-2", "0", "1",
	"2", "+3", "007", "1000", "100000", "1,000", "1_000", "0x10", "1.0", "0.5", ".5f", "NaN", "7d", "1GB", "", "true",
	"FALSE", "yes", "null", "abc", "a,b", "a,,b", "a, a", "compact", "compact,delete", "Delete", "zstd", "2.8", "3.6.1",
	"3.9-IV0", "4.0",
}

const migrating = "zookeeper.metadata.migration.enable=true\ncontroller.listener.names=C\n" +
	"controller.quorum.voters=9@c:1\n"

var networkLines = []string{
	"process.roles=broker", "process.roles=controller", "process.roles=controller, broker", "process.roles=broker,broker",
	"process.roles=Broker", "process.roles=", "node.id=2", "node.id=100", "node.id=-1", "broker.id=1", "broker.id=7",
	"broker.id=1001", "broker.id=-1", "zookeeper.connect=zk:2181", "broker.id.generation.enable=false",
	"zookeeper.metadata.migration.enable=true", "listeners=PLAINTEXT://:9092",
	"listeners=PLAINTEXT://0.0.0.0:9092,CONTROLLER://0.0.0.0:9093", "listeners=CONTROLLER://:9093",
	"listeners=PLAINTEXT://:9092,CONTROLLER://:9092", "listeners=PLAINTEXT://:9092,PLAINTEXT://:9094",
	"listeners=kafka:9092", "listeners=PLAINTEXT://127.0.0.1:9092,SSL://[::1]:9092,CONTROLLER://:9093",
	"listeners=plaintext://:9092, controller://:9093,", "listeners=SSL://:9092,CONTROLLER://:9093",
	"listeners=OTHER://:9092,CONTROLLER://:9093", "listeners=PLAINTEXT://kafka",
	"advertised.listeners=PLAINTEXT://0.0.0.0:9092", "advertised.listeners=SSL://kafka:9094", "advertised.listeners=",
	"advertised.listeners=CONTROLLER://kafka:9093", "advertised.listeners=PLAINTEXT://a:1,CONTROLLER://0.0.0.0:2",
	"advertised.listeners=PLAINTEXT://kafka_1:9092,SSL://kafka_1:9092", "controller.listener.names=PLAINTEXT",
	"controller.listener.names=controller", "controller.listener.names=CONTROLLER,SSL", "controller.listener.names=",
	"listener.security.protocol.map=PLAINTEXT:PLAINTEXT",
	"listener.security.protocol.map=PLAINTEXT:plaintext,controller:ssl",
	"listener.security.protocol.map=PLAINTEXT=PLAINTEXT", "listener.security.protocol.map=PLAINTEXT:TLS,CONTROLLER:SSL,",
	"listener.security.protocol.map=PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL",
	"inter.broker.listener.name=CONTROLLER", "inter.broker.listener.name=plaintext", "inter.broker.listener.name=OTHER",
	"security.inter.broker.protocol=SSL", "security.inter.broker.protocol=PLAINTEXT",
	"security.inter.broker.protocol=SASL_SSL", "sasl.enabled.mechanisms=PLAIN",
	"listener.name.internal.sasl.enabled.mechanisms=GSSAPI", "controller.quorum.voters=1@kafka-1",
	"controller.quorum.voters=", "controller.quorum.voters=kafka-1:9093", "controller.quorum.voters=4@kafka-4:9093,",
	"controller.quorum.voters=1@[::1]:9093,4@a:1", "controller.quorum.voters=100@CONTROLLER://a:9093,1@b:99999",
	"controller.quorum.bootstrap.servers=1@kafka-1:9093", "controller.quorum.bootstrap.servers=",
	"early.start.listeners=CONTROLLER", "control.plane.listener.name=PLAINTEXT",
	"max.connections.per.ip.overrides=10.0.0.1:5,kafka:7", "max.connections.per.ip.overrides=10.0.0.1", "log.dirs=",
	"log.dir=/data", "log.retention.hours=-5", "log.retention.minutes=0", "log.roll.hours=2",
	"cordoned.log.dirs=/var/lib/kafka", "advertised.host.name=kafka", "advertised.host.name=0.0.0.0", "host.name=0.0.0.0",
	"compression.type=GZIP", "compression.type=none", "inter.broker.protocol.version=2.8",
	"remote.log.storage.system.enable=true", migrating + "log.dirs=/a,/b", migrating + "inter.broker.protocol.version=3.3",
}

// mutations are named so that the test can show that each kind was tried.
var mutations = map[string]func(mutator, string) string{
	"CRLF": func(_ mutator, text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"CR":   func(_ mutator, text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	"BOM":  func(_ mutator, text string) string { return "\ufeff" + text },
	"UTF-16": func(m mutator, text string) string {
		order := pick(m, unicode.LittleEndian, unicode.BigEndian)
		encoding := unicode.UTF16(order, pick(m, unicode.UseBOM, unicode.IgnoreBOM))
		text, _ = encoding.NewEncoder().String(text)
		return text
	},
	"continuation": onLine(func(m mutator, line string) string {
		at := m.IntN(len(line) + 1)
		return line[:at] + `\` + pick(m, "\n", "\r\n", "\n    ", "\r\n\t", "\n\n", " \n") + line[at:]
	}),
	"separator": onLine(func(m mutator, line string) string {
		return strings.Replace(line, "=", pick(m, ":", ": ", " : ", " = ", " ", "\t", "==", " = = ", "\f"), 1)
	}),
	"override": onLine(func(_ mutator, line string) string { return "--override " + line }),
	"prefix": onLine(func(m mutator, line string) string {
		return pick(m, "  ", "\t", "#", "! ", "export ", "=", `\`, "\u00a0") + line
	}),
	"suffix": onLine(func(m mutator, line string) string {
		return line + pick(m, " ", "\t", " # why", ";", ",", `\`, `\\`, `\u0020`, `\u00`, `\n`, "\u00a0", "é")
	}),
	"quotes": onLine(func(_ mutator, line string) string { return strings.Replace(line, "=", `="`, 1) + `"` }),
	"escape": onLine(func(m mutator, line string) string {
		at := m.IntN(len(line))
		return line[:at] + pick(m, fmt.Sprintf(`\u%04x`, line[at]), `\`+line[at:at+1]) + line[at+1:]
	}),
	"typo": onLine(func(m mutator, line string) string {
		at := m.IntN(len(line))
		return line[:at] + line[at+1:]
	}),
	"deletion": onLine(func(mutator, string) string { return "" }),
	"new value": onLine(func(m mutator, line string) string {
		key, _, _ := strings.Cut(line, "=")
		return pick(m, "", line+"\n") + key + "=" + pick(m, oddValues...)
	}),
	"any key": func(m mutator, text string) string {
		return text + pick(m, m.release.Names(catalog.Broker)...) + "=" + pick(m, oddValues...) + "\n"
	},
	"exponent": func(m mutator, text string) string {
		key := pick(m, "message.max.bytes", "log.retention.bytes", "log.cleaner.io.max.bytes.per.second")
		return text + key + "=1.2e+07\n"
	},
	"largest long": func(m mutator, text string) string {
		key := pick(m, "log.retention.ms", "log.retention.hours", "log.flush.interval.messages")
		return text + key + "=9223372036854775807\n"
	},
	"boundary": func(m mutator, text string) string {
		key := m.release.Key(catalog.Broker, pick(m, m.release.Names(catalog.Broker)...))
		bound, _ := strconv.ParseInt(pick(m, key.Min, key.Max, key.DefaultValue().String()), 10, 64)
		return fmt.Sprintf("%s%s=%d\n", text, key.Name, bound+pick[int64](m, -1, 0, 1))
	},
	"network": func(m mutator, text string) string { return text + pick(m, networkLines...) + "\n" },
}

func onLine(change func(mutator, string) string) func(mutator, string) string {
	return func(m mutator, text string) string {
		lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" })
		at := m.IntN(len(lines))
		lines[at] = change(m, lines[at])
		return strings.Join(lines, "\n") + "\n"
	}
}
