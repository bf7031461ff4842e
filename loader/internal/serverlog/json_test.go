package serverlog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// jsonLayouts take the level, the message, the logger and the stack trace, all in quotes.
var jsonLayouts = map[string]string{
	"ECS": `{"@timestamp":"2027-01-15T12:00:00.000Z","ecs.version":"1.2.0","log.level":%s,"message":%s,"log.logger":%s,` +
		`"error.stack_trace":%s}`,
	"Logstash": `{"mdc":{},"exception":{"stacktrace":%[4]s},"@version":1,"message":%[2]s,` +
		`"@timestamp":"2027-01-15T12:00:00.000+0100","level":%[1]s,"logger_name":%[3]s}`,
	"JsonLayout": `{"instant":{"epochSecond":1800014400,"nanoOfSecond":0},"level":%[1]s,"loggerName":%[3]s,` +
		`"message":%[2]s,"thrown":{"name":"java.lang.RuntimeException","message":%[4]s,` +
		`"extendedStackTrace":[{"class":"a.B","line":1}],` +
		`"cause":{"name":"java.net.BindException","message":"Address already in use"}}}`,
	"JsonLayout before 2.11": `{"timeMillis":1800014400000,"level":%[1]s,"loggerName":%[3]s,"message":%[2]s,` +
		`"thrown":{"name":"java.net.BindException","localizedMessage":%[4]s,"message":"Address already in use"}}`,
}

func jsonLines(layout string) []string {
	return []string{
		fmt.Sprintf(layout, `"INFO"`, `"[Partition a-0 broker=2] Shrinking ISR from 2,3 to 2"`,
			`"kafka.cluster.Partition"`, `""`),
		fmt.Sprintf(layout, `"INFO"`, `""`, `"kafka.log.LogManager"`, `null`),
		fmt.Sprintf(layout, `"FATAL"`, `"Exiting Kafka due to fatal exception"`, `"kafka.Kafka$"`, quoted(portTaken)),
	}
}

const jsonEvents = "failed-start java.net.BindException broker 2 x1 port-taken on [2]\n" +
	"isr-shrink broker 3 x1 a-0 on [2]"

func TestEveryJSONLayoutInEveryWrapper(t *testing.T) {
	for layoutName, layout := range jsonLayouts {
		for wrapperName, wrap := range wrappers {
			t.Run(layoutName+"/"+wrapperName, func(t *testing.T) {
				var text string
				for _, line := range jsonLines(layout) {
					text += wrap("kafka", line) + "\n"
				}
				got := read(t, text)
				want(t, got, jsonEvents)
				if first := got.Events[0].First; first.Time != "2027-01-15 12:00:00.000" || first.Line != 3 {
					t.Errorf("at %v", first)
				}
			})
		}
	}
}

func TestJSONLayoutWithoutARecordOnEachLine(t *testing.T) {
	compact := jsonLines(jsonLayouts["JsonLayout"])
	var indented []string
	for _, line := range compact {
		var out bytes.Buffer
		must(t, json.Indent(&out, []byte(line), "", "  "))
		indented = append(indented, out.String()+"\r\n")
	}
	want(t, read(t, strings.Join(compact, "")), jsonEvents)
	want(t, read(t, "[\r\n"+strings.Join(indented, ", ")+"]\r\n"), jsonEvents)

	whole := strings.Join(indented, "")
	if got := read(t, whole); got.Events[1].First.Line != 1 {
		t.Errorf("at %v", got.Events[1].First)
	}
	want(t, read(t, whole[:len(whole)-20]), "isr-shrink broker 3 x1 a-0 on [2]", "a JSON record that is cut off")
	want(t, read(t, "{\n"+logged(0, shrinkText)), "isr-shrink broker 3 x1 clicks-0 on [2]")
}

func TestJSONExceptionFields(t *testing.T) {
	const record = `{"@timestamp":"2027-01-15T12:00:00.000Z","level":"ERROR","logger":"kafka.Kafka$",` +
		`"message":"Exiting Kafka due to fatal exception",%s}`
	const class, message = `"java.net.BindException"`, `"Address already in use"`
	for name, fields := range map[string]string{
		"ECS with no stack trace": `"error.type":` + class + `,"error.message":` + message,
		"ECS with only frames": `"error.type":` + class + `,"error.message":` + message +
			`,"error.stack_trace":"a.B.c"`,
		"ECS with a cause":             `"error.type":"java.lang.RuntimeException","error.stack_trace":` + quoted(portTaken),
		"Logstash with no stack trace": `"exception":{"exception_class":` + class + `,"exception_message":` + message + `}`,
		"as text":                      `"exception":` + quoted(portTaken),
		"null":                         `"exception":null,"stack_trace":` + quoted(portTaken),
	} {
		t.Run(name, func(t *testing.T) {
			want(t, read(t, fmt.Sprintf(record, fields)), "failed-start java.net.BindException x1 port-taken")
		})
	}
}
