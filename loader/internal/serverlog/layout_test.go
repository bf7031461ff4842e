package serverlog

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func quoted(text string) string {
	out, _ := json.Marshal(text) // a string always encodes
	return string(out)
}

// wrappers decorate a container's line as each runtime or log collector does.
var wrappers = map[string]func(container, line string) string{
	"none":    func(_, line string) string { return line },
	"compose": func(c, line string) string { return c + "-1  | " + line },
	"compose in colour, with times": func(c, line string) string {
		return "\x1b[36m" + c + "-1  | \x1b[0m2027-01-15T17:00:00.123456789Z " + line
	},
	"kubectl --timestamps": func(_, line string) string { return "2027-01-15T19:00:00.123456789+02:00 " + line },
	"kubectl --prefix": func(c, line string) string {
		return "[pod/" + c + "/kafka] 2027-01-15T17:00:00.123456789Z " + line
	},
	"CRI": func(_, line string) string { return "2027-01-15T17:00:00.123456789Z stdout F " + line },
	"journald": func(c, line string) string {
		return "Jan 15 17:00:00 " + c + " kafka-server-start.sh[812]: " + line
	},
	"journald short-iso": func(c, line string) string {
		return "2027-01-15T17:00:00+0000 " + c + " kafka[812]: " + line
	},
	"journald json": func(c, line string) string {
		return `{"_HOSTNAME":"` + c + `","MESSAGE":` + quoted(line) + "}"
	},
	"json-file": func(_, line string) string {
		return `{"log":` + quoted(line+"\n") + `,"stream":"stdout","time":"2027-01-15T17:00:00.123456789Z"}`
	},
}

// layouts take the level, the message, the logger, and the logger's last part.
var layouts = map[string]string{
	"Kafka":                    "[2027-01-15 12:00:00,000] %[1]s %[2]s (%[3]s)",
	"log4j2's ISO8601":         "[2027-01-15T12:00:00,000] %[1]s %[2]s (%[3]s)",
	"Strimzi with Kafka 3":     "2027-01-15 12:00:00,000 %[1]s %[2]s (%[3]s) [kafka-scheduler-3]",
	"Strimzi with Kafka 4":     "2027-01-15 12:00:00 %-5[1]s [kafka-scheduler-3] %[4]s:66 - %[2]s",
	"Confluent for Kubernetes": "[%[1]s] 2027-01-15 12:00:00,000 [kafka-scheduler-3] %[3]s info - %[2]s",
	"logger and colon":         "2027-01-15 12:00:00,000 %[1]s %[3]s: %[2]s",
	"thread first":             "2027-01-15 12:00:00.000 [kafka-scheduler-3] %-5[1]s %[3]s - %[2]s",
}

func TestEveryLayoutInEveryWrapper(t *testing.T) {
	const shrink = "[Partition clicks-0 broker=2] Shrinking ISR from 2,3 to 2. Leader: (highWatermark: 64)."
	denial := strings.TrimPrefix(denialText(`User:CN="a<b>"`), "INFO ")
	for layoutName, layout := range layouts {
		lines := []string{
			fmt.Sprintf(layout, "INFO", shrink, "kafka.cluster.Partition", "Partition"),
			fmt.Sprintf(layout, "ERROR", "Error while accepting connection", "kafka.network.Acceptor", "Acceptor"),
			"java.io.IOException: Too many open files",
			"\tat java.base/sun.nio.ch.Net.accept(Native Method)",
			fmt.Sprintf(layout, "INFO", denial, "kafka.authorizer.logger", "logger"),
		}
		for wrapperName, wrap := range wrappers {
			t.Run(layoutName+"/"+wrapperName, func(t *testing.T) {
				var text string
				for _, line := range lines {
					text += wrap("kafka", line) + "\n"
				}
				got := read(t, text)
				want(t, got, "denied User:CN=\"a<b>\" Write topic orders x1 on [2]\n"+
					"isr-shrink broker 3 x1 clicks-0 on [2]\n"+
					"open-files x1 descriptors on [2]")
				if first := got.Events[2].First; first.Time != "2027-01-15 12:00:00.000" || first.Line != 2 {
					t.Errorf("at %v", first)
				}
			})
		}
	}
}

func TestContainersAreKeptApart(t *testing.T) {
	for _, name := range []string{"compose", "kubectl --prefix", "journald", "journald short-iso"} {
		var text string
		for _, line := range [][2]string{
			{"one", logged(0, "ERROR [ReplicaManager broker=1] Error processing append (kafka.server.ReplicaManager)")},
			{"two", logged(0, "INFO [BrokerServer id=2] Started (kafka.server.BrokerServer)")},
			{"shop", logged(0, "ERROR Cannot save (com.example.Shop)")},
			{"one", "java.io.IOException: No space left on device\n"},
			{"shop", "java.io.IOException: Too many open files\n"},
			{"other", "java.io.IOException: Too many open files\n"},
		} {
			text += wrappers[name](line[0], line[1])
		}
		want(t, read(t, text), "storage-failure x1 disk-full on [1]")
	}
}
