package logconfig

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/logtest"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/format/formattest"
	"github.com/kafvet/kafvet/loader/internal/source"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tryRead(path, text string) (parts []format.LogConfig, errs []error, claimed bool) {
	file := source.NewFile(path, []byte(text))
	if !(Format{}).Claims(file) {
		return nil, nil, false
	}
	result := Format{}.Read([]source.File{file}, formattest.Tree(nil))
	return result.LogConfigs, result.Errors, len(result.LogConfigs)+len(result.Errors) > 0
}

func read(t *testing.T, path, text string) format.LogConfig {
	t.Helper()
	parts, errs, claimed := tryRead(path, text)
	if !claimed || len(errs) > 0 {
		t.Fatalf("claimed: %v, errors: %v\n%s", claimed, errs, text)
	}
	return parts[0]
}

func TestAppenders(t *testing.T) {
	for _, e := range logtest.Examples {
		t.Run(e.Name, func(t *testing.T) {
			part := read(t, e.File, e.Text)
			var got string
			for _, a := range part.Appenders {
				if a.Name == "server" {
					got = fmt.Sprint(a.Rolls, "/", a.Limit)
				}
			}
			hasGap := slices.ContainsFunc(part.Gaps, func(g cluster.Gap) bool { return g.Key == "limit" })
			if got != e.Want || hasGap != strings.HasSuffix(e.Want, "/") {
				t.Errorf("got %q and the gaps %v, want %q\n%s", got, part.Gaps, e.Want, e.Text)
			}
			if crlf := read(t, e.File, strings.ReplaceAll(e.Text, "\n", "\r\n")); !cmp.Equal(part, crlf) {
				t.Errorf("with CRLF:\n%s", cmp.Diff(part, crlf))
			}
		})
	}
}

func TestDeleteOfAnotherAppender(t *testing.T) {
	purge := logtest.ByTime + logtest.DeleteAction("", logtest.Named("*.log.*", logtest.IfOld))
	loggers := logtest.ToServer + `<Logger name="state.change.logger"><AppenderRef ref="state"/></Logger>`
	for _, c := range []struct {
		server, state string
		want          []cluster.LogLimit
	}{
		{purge, logtest.ByTime, []cluster.LogLimit{cluster.AgeLimit, cluster.AgeLimit}},
		{logtest.ByTime, purge, []cluster.LogLimit{"", cluster.AgeLimit}}, // a quiet log may never roll
	} {
		appenders := logtest.RollingFile("server", logtest.Daily, c.server) +
			logtest.RollingFile("state", "state.log.%d", c.state)
		e := logtest.XMLConfig("", "", appenders, loggers)
		if got := read(t, e.File, e.Text).Appenders; got[0].Limit != c.want[0] || got[1].Limit != c.want[1] {
			t.Errorf("got %+v, want %v", got, c.want)
		}
	}
}

func TestRotationMethods(t *testing.T) {
	for _, c := range logtest.Rotations {
		stanzas := read(t, "config", fmt.Sprintf(c.Text, "/var/log/kafka/server.log")).Stanzas
		if len(stanzas) != 1 || stanzas[0].Method != c.Want {
			t.Errorf("%s: got %+v, want %s", c.Name, stanzas, c.Want)
		}
	}
}

func TestStanzas(t *testing.T) {
	part := read(t, "logrotate.d/kafka.j2",
		`/var/log/nginx/*.log /var/log/kafka/connect.log /var/log/kafka-rest/*.log {
  daily
}
/var/log/syslog
/opt/kafka_2.13-3.9.0/logs/*.log {
  rotate -1
  postrotate
    systemctl restart kafka
  endscript
}
{{ log_dir }}/server.log {
  rotate -1
  maxage 7
{% if truncate %}
  copytruncate
{% endif %}
}
`)
	want := []cluster.Stanza{
		{
			Line: 4, Paths: []string{"/opt/kafka_2.13-3.9.0/logs/*.log"},
			Method: cluster.RotateByMove, Limit: cluster.NoLimit, Restarts: true,
		},
		{Line: 11, Paths: []string{"${log_dir}/server.log"}, Limit: cluster.AgeLimit},
	}
	if diff := cmp.Diff(want, part.Stanzas); diff != "" || len(part.Gaps) != 1 {
		t.Errorf("gaps %v (-want +got):\n%s", part.Gaps, diff)
	}
}

func TestOtherProgramsAreLeftAlone(t *testing.T) {
	broker := logtest.Examples[0].Text
	for path, text := range map[string]string{
		"connect-log4j.properties":              broker,
		"a/src/test/resources/log4j.properties": broker,

		"configmap.yaml": "data:\n  log4j.properties: |\n    " + strings.ReplaceAll(broker, "\n", "\n    "),
		"README.md":      "```\n" + broker + "```\n",
		"setup.sh":       "cat > log4j.properties <<EOF\n" + broker + "EOF\n",

		"worker/log4j.properties": "log4j.rootLogger=INFO, f\nlog4j.appender.f.File=${kafka.logs.dir}/connect.log\n",
		"tools/log4j.properties":  "log4j.rootLogger=WARN, stderr\n# log4j.logger.kafka.request.logger=WARN\n",
		"shop/log4j.properties": "log4j.rootLogger=DEBUG\nlog4j.logger.com.example.kafka.controller=DEBUG\n" +
			"log4j.logger.org.apache.kafka=WARN\n",
		"ksql/log4j.properties": "log4j.logger.kafka=WARN, kafka\nlog4j.appender.kafka.File=${ksql.log.dir}/kafka.log\n",
		"logback.xml":           `<configuration><appender name="a"/><logger name="kafka.controller"/></configuration>`,

		"logrotate.d/nginx":         "# as for kafka\n/var/log/nginx/*.log {\n daily\n}\n",
		"logrotate.d/kafka-connect": "/var/log/kafka-connect/*.log {\n daily\n}\n",
		"logrotate.d/shop":          "/var/log/shop/kafka.log {\n daily\n}\n",
		"nginx.conf":                "location /kafka/ {\n  include size.conf;\n}\n",
	} {
		if _, _, claimed := tryRead(path, text); claimed {
			t.Errorf("%s is taken for a broker's", path)
		}
	}
}

func TestTemplates(t *testing.T) {
	broker := logtest.Examples[0].Text
	inYAML := logtest.YAMLConfig("", "", "    RollingFile: {"+logtest.YAMLServer+"}").Text
	for name, c := range map[string]struct{ file, text, wantGaps string }{
		"a size": {
			"log4j.properties.j2", logtest.Log4j("", "", "RollingFileAppender", ".MaxFileSize={{ size }}").Text, "",
		},
		"a level": {
			"log4j.properties.erb",
			logtest.Log4j("", "", "RollingFileAppender", "log4j.rootLogger=<%= @level %>, server").Text,
			"level;",
		},
		"a lookup":   {"log4j2.xml", logtest.WithLoggers("", `<Root level="${env:LEVEL:-INFO}"/>`).Text, "level;"},
		"an include": {"log4j.properties", broker + "{{ more }}\n", ";"},
		"a loop":     {"log4j.properties", broker + "{% for k in all %}\nlog4j.logger.{{ k }}=INFO\n{% endfor %}\n", ";"},
		"a branch": {
			"log4j.properties", broker + "{{ if .debug }}\nlog4j.logger.kafka=DEBUG\n{{ end }}\n", "level;writes;;",
		},
		"a circle": {"log4j.properties", broker + "a=${a}${a}\nlog4j.logger.kafka=${a}, server\n", "level;writes;"},
		"an arbiter": {
			"log4j2.xml", logtest.WithLoggers("", logtest.ToServer+`<SystemPropertyArbiter propertyName="x"/>`).Text, ";",
		},
		"YAML values": {"log4j2.yaml.j2", strings.Replace(inYAML, "info", "{{ level }}", 1), "level;"},
		"an entity": {
			"log4j2.xml",
			`<!DOCTYPE c [<!ENTITY l SYSTEM "level.txt">]>` + logtest.WithLoggers("", `<Root level="&l;"/>`).Text,
			"level;",
		},
	} {
		var got string
		for _, gap := range read(t, c.file, c.text).Gaps {
			got += gap.Key + ";"
		}
		if got != c.wantGaps {
			t.Errorf("%s: the gaps have the keys %q, want %q", name, got, c.wantGaps)
		}
	}
}

func TestFaults(t *testing.T) {
	for _, c := range logtest.Faults {
		_, errs, _ := tryRead(c.File, c.Text)
		if len(errs) != 1 || !strings.Contains(errs[0].Error(), c.Want) || strings.Contains(errs[0].Error(), "hunter2") {
			t.Errorf("got %v, want %q", errs, c.Want)
		}
	}
}

func TestSecretsStayOut(t *testing.T) {
	const swallowed = "\\\nlog4j.appender.mail.SMTPPassword=hunter2"
	for _, e := range []logtest.Example{
		logtest.Log4j("", "", "FileAppender", "log4j.rootLogger=INFO, server, db",
			"log4j.appender.db=org.apache.log4j.jdbc.JDBCAppender", "log4j.appender.db.password=hunter2"),
		logtest.Log4j("", "", "FileAppender", ".File=/var/log/kafka/server.log"+swallowed),
		logtest.Log4j("", "", "FileAppender"+swallowed, "log4j.logger.kafka=INFO"+swallowed,
			"log4j.logger.state=INFO, a"+swallowed),
		logtest.PropertiesConfig("", "", "rootLogger=INFO, server", "logger.a.name=kafka"+swallowed,
			"appender.s.fileName=${env:DIR:-hunter2}/kafka/server.log"),
		logtest.XMLConfig("", "",
			logtest.RollingFile("server", logtest.Daily, logtest.ByTime)+
				`<Kafka name="bus"><Property name="ssl.key.password">hunter2</Property></Kafka>`,
			`<Root level="{{ 'hunter2' }}"><AppenderRef ref="server"/><AppenderRef ref="bus"/></Root>`),
		{File: "kafka", Text: "/var/log/kafka/*.log {\n daily\n postrotate\n notify --password hunter2\n endscript\n}\n"},
	} {
		text, err := json.Marshal(read(t, e.File, e.Text))
		must(t, err)
		if strings.Contains(string(text), "hunter2") {
			t.Errorf("a password is in %s", text)
		}
	}
}

// Whatever is claimed is read, or refused with its file and line.
func FuzzRead(f *testing.F) {
	for _, e := range logtest.Examples {
		f.Add(e.Text)
	}
	for _, c := range logtest.Faults {
		f.Add(c.Text)
	}
	for _, c := range logtest.Rotations {
		f.Add(fmt.Sprintf(c.Text, "{{ kafka_dir }}/*.log"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		parts, errs, claimed := tryRead("config", text)
		if claimed && len(parts)+len(errs) != 1 || len(errs) > 0 && !strings.HasPrefix(errs[0].Error(), "config:") {
			t.Errorf("got %v and %v", parts, errs)
		}
	})
}
