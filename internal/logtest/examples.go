// Package logtest holds log4j and logrotate configs, each with the result that kafvet must read from it. The loader's
// tests check kafvet against these results, and the tests in e2e check the real programs.
package logtest

import (
	"fmt"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// Example is a log4j config. Want says how its server log rolls and what limits it, as "ROLLS/LIMIT". The oracle test
// checks Want against the real library, unless it is unknown ("/").
type Example struct{ Name, File, Text, Want string }

// Log4j returns a log4j.properties with an appender named "server". A line ".OPTION=VALUE" sets one of its options.
func Log4j(name, want, class string, lines ...string) Example {
	text := []string{
		"log4j.rootLogger=INFO, server", "log4j.logger.kafka.controller=TRACE",
		"log4j.appender.server=org.apache.log4j." + class,
	}
	defaults := []string{".File=${kafka.logs.dir}/server.log", ".layout=org.apache.log4j.SimpleLayout"}
	for _, line := range append(defaults, lines...) {
		if line[0] == '.' {
			line = "log4j.appender.server" + line
		}
		text = append(text, line)
	}
	return Example{name, "log4j.properties", strings.Join(text, "\n") + "\n", want}
}

// Parts of a log4j2.xml.
const (
	logDir   = "${sys:kafka.logs.dir}"
	bySize   = `<SizeBasedTriggeringPolicy size="2KB"/>`
	ByTime   = `<TimeBasedTriggeringPolicy/>`
	byBoth   = "<Policies>" + ByTime + bySize + "</Policies>"
	Daily    = "server.log.%d{yyyy-MM-dd}"
	IfOld    = `<IfLastModified age="3d"/>`
	ToServer = `<Root level="INFO"><AppenderRef ref="server"/></Root>`
)

// XMLConfig returns a log4j2.xml.
func XMLConfig(name, want, appenders, loggers string) Example {
	text := `<Configuration><Properties><Property name="kafka.logs.dir">.</Property></Properties>
<Appenders>` + appenders + "</Appenders>\n<Loggers>" + loggers + "</Loggers></Configuration>"
	return Example{name, "log4j2.xml", text, want}
}

// RollingFile returns an appender, in XML.
func RollingFile(name, pattern, body string) string {
	return fmt.Sprintf(`<RollingFile name="%s" fileName="%s/%[1]s.log" filePattern="%[2]s/%[3]s">%s</RollingFile>`,
		name, logDir, pattern, body)
}

func rolling(name, want, pattern, body string) Example {
	return XMLConfig(name, want, RollingFile("server", pattern, body), ToServer)
}

// DeleteAction returns a rollover strategy that deletes old files, in XML.
func DeleteAction(attrs, conditions string) string {
	if !strings.Contains(attrs, "basePath") {
		attrs += ` basePath="` + logDir + `"`
	}
	return "<DefaultRolloverStrategy><Delete " + attrs + ">" + conditions + "</Delete></DefaultRolloverStrategy>"
}

func withDelete(name, want, pattern, attrs, conditions string) Example {
	return rolling(name, want, pattern, ByTime+DeleteAction(attrs, conditions))
}

// Named returns a condition on the names of files, in XML.
func Named(glob, nested string) string {
	return `<IfFileName glob="` + glob + `">` + nested + "</IfFileName>"
}

func directWrite(name, want, pattern, body string) Example {
	appender := `<RollingFile name="server" filePattern="` + logDir + "/" + pattern + `">` + body + "</RollingFile>"
	return XMLConfig(name, want, appender, ToServer)
}

// WithLoggers returns a log4j2.xml with some loggers.
func WithLoggers(name, loggers string) Example {
	appenders := RollingFile("server", "server.log.%i", bySize) + RollingFile("state", "state.log.%i", bySize)
	return XMLConfig(name, "size/count", appenders, loggers)
}

// YAMLConfig returns a log4j2.yaml.
func YAMLConfig(name, want, appenders string) Example {
	const loggers = "\n  Loggers:\n    Root: {level: info, AppenderRef: [{ref: server}]}\n"
	return Example{name, "log4j2.yaml", "Configuration:\n  Appenders:\n" + appenders + loggers, want}
}

// PropertiesConfig returns a log4j2.properties.
func PropertiesConfig(name, want string, lines ...string) Example {
	text := "appender.s.type=RollingFile\nappender.s.name=server\n" +
		"appender.s.fileName=" + logDir + "/server.log\n" +
		"appender.s.filePattern=" + logDir + "/" + Daily + "\n" +
		"appender.s.p.type=TimeBasedTriggeringPolicy\n"
	return Example{name, "log4j2.properties", text + strings.Join(lines, "\n"), want}
}

// YAMLServer is the fields of an appender that rolls daily, in YAML.
const YAMLServer = `name: server, fileName: "` + logDir + `/server.log", filePattern: "` + logDir + "/" + Daily +
	`", TimeBasedTriggeringPolicy: {}`

// Examples are configs that can be read.
var Examples = []Example{
	Log4j("plain file", "never/none", "FileAppender", ".MaxFileSize=2KB"),
	Log4j("daily", "time/none", "DailyRollingFileAppender"),
	Log4j("daily with MaxBackupIndex", "time/none", "DailyRollingFileAppender", ".MaxBackupIndex=2", ".MaxFileSize=2KB"),
	Log4j("names that come round", "time/count", "DailyRollingFileAppender", ".DatePattern='.'EEE"),
	Log4j("by size", "size/count", "RollingFileAppender", ".maxFileSize=2KB", ".MaxBackupIndex=2"),
	Log4j("no backups", "size/count", "RollingFileAppender", ".MaxFileSize=2KB", ".MaxBackupIndex=0"),
	Log4j("unused", "", "FileAppender", "log4j.rootLogger=INFO"),
	Log4j("switched off", "", "FileAppender", "log4j.threshold=OFF"),
	Log4j("additive", "never/none", "FileAppender",
		"log4j.logger.state.change.logger=, server, server", "log4j.category.kafka=warn"),
	Log4j("not additive", "never/none", "FileAppender",
		"log4j.logger.state=inherited, server", "log4j.additivity.state=FALSE "),
	Log4j("additivity with no logger", "never/none", "FileAppender", "log4j.additivity.state.change.logger=false"),
	Log4j("misspelt levels", "never/none", "FileAppender",
		"log4j.logger.kafka.request.logger=WARNING", "log4j.logger.state=INFO # quiet"),
	Log4j("a level in quotes", "never/none", "FileAppender", `log4j.logger.kafka="INFO"`),
	Log4j("no root level", "never/none", "FileAppender", "log4j.rootLogger=, server"),
	Log4j("variables", "never/none", "FileAppender", "both=${level}, server", "level=ERROR", "log4j.rootLogger=${both}"),
	Log4j("a threshold", "never/none", "FileAppender", "log4j.rootLogger=TRACE, server", "log4j.threshold=INFO"),
	Log4j("a template's date", "time/", "DailyRollingFileAppender", ".DatePattern={{ pattern }}"),
	Log4j("a class of the extras", "/", "rolling.RollingFileAppender"),
	Log4j("a template's appenders", "/", "FileAppender", "log4j.rootLogger=${loggers}"),

	XMLConfig("File", "never/none", `<File name="server" fileName="`+logDir+`/server.log"/>`, ToServer),
	{"strict syntax", "log4j2.xml", `<Configuration strict="true"><Appenders><Appender type="File" name="server">` +
		`<FileName>` + logDir + `/server.log</FileName></Appender></Appenders>` +
		`<Loggers>` + ToServer + "</Loggers></Configuration>", "never/none"},
	XMLConfig("behind Rewrite", "time/none",
		RollingFile("server", Daily, ByTime)+`<Rewrite name="front"><AppenderRef ref="server"/></Rewrite>`,
		`<Root level="INFO"><AppenderRef ref="front"/></Root>`),
	XMLConfig("no logger uses it", "", RollingFile("server", Daily, ByTime), `<Root level="INFO"/>`),
	rolling("stock", "time/none", Daily, ByTime),
	rolling("max with a date", "size/none", Daily+".%i", byBoth+`<DefaultRolloverStrategy max="2"/>`),
	rolling("a date and only a size", "size/none", "server.log.%d{yyyyMMddHHmmssSSS}",
		bySize+`<DefaultRolloverStrategy max="2"/>`),
	rolling("a counter", "size/count", "server.log.%i.gz", bySize),
	rolling("no counter", "size/count", "server.log.old", bySize),
	rolling("nomax", "size/none", "server.log.%i", bySize+`<DefaultRolloverStrategy fileIndex="nomax" max="2"/>`),
	rolling("weekdays", "time/count", "server.log.%d{EEE}", ByTime),
	rolling("only at the start", "never/none", "server.log.%i", `<OnStartupTriggeringPolicy/>`),
	rolling("a second policy outside Policies", "never/none", "server.log.%i", `<OnStartupTriggeringPolicy/>`+bySize),
	rolling("Delete outside the strategy", "time/none", Daily, ByTime+`<Delete basePath="`+logDir+`">`+IfOld+"</Delete>"),
	rolling("no policy", "/", Daily, ""),
	rolling("time and no date", "/", "server.log.%i", ByTime),
	directWrite("direct", "size/none", "server.log.%i", bySize),
	directWrite("direct with maxFiles", "size/count", "server.log.%i",
		bySize+`<DirectWriteRolloverStrategy maxFiles="3"/>`),
	directWrite("direct with maxFiles and a date", "size/none", Daily+".%i",
		byBoth+`<DirectWriteRolloverStrategy maxFiles="3"/>`),

	withDelete("by age", "time/age", Daily, "", Named("server.log.*", "")+IfOld),
	withDelete("by count", "time/count", Daily, "", Named("server.log.2*", `<IfAccumulatedFileCount exceeds="3"/>`)),
	withDelete("by size or age", "time/size", Daily, "",
		Named("*.log.*", `<IfAny><IfAccumulatedFileSize exceeds="40 KB"/>`+IfOld+"</IfAny>")),
	withDelete("by size and age", "time/age", Daily, "",
		Named("server.log.{1,2}???-*", `<IfAccumulatedFileSize exceeds="40KB"/>`+IfOld)),
	withDelete("by regex", "time/age", Daily, "", `<IfFileName regex="server\.log\.\d{4}-\d\d-\d\d"/>`+IfOld),
	withDelete("a regex for part of the name", "time/none", Daily, "", `<IfFileName regex="server\.log\.\d{4}"/>`+IfOld),
	withDelete("another file's glob", "time/none", Daily, "", Named("controller.log.*", IfOld)),
	withDelete("a glob for compressed files", "time/none", Daily, "", Named("*.gz", IfOld)),
	withDelete("a glob that misses .gz", "time/none", Daily+".gz", "", Named("server.log.????-??-??", IfOld)),
	withDelete("a glob with a folder", "time/none", Daily, "", Named("*/server.log.*", IfOld)),
	withDelete("all but the open file", "time/age", Daily, "", "<IfNot>"+Named("*.log", "")+"</IfNot>"+IfOld),
	withDelete("too deep", "time/none", "$${date:yyyy-MM}/"+Daily, "", IfOld),
	withDelete("deep enough", "time/age", "old/"+Daily, `maxDepth="2"`, Named("*/server.log.*", IfOld)),
	withDelete("test mode", "time/none", Daily, `testMode="true"`, IfOld),
	withDelete("no condition", "time/none", Daily, "", ""),
	withDelete("an age that is none", "time/none", Daily, "", `<IfLastModified age="3 days"/>`),
	withDelete("an age that is none, and a name", "time/count", Daily, "",
		Named("server.log.*", "")+`<IfLastModified age="3 days"/>`),
	withDelete("a size that is none", "time/none", Daily, "",
		Named("server.log.*", `<IfAccumulatedFileSize exceeds="40KiB"/>`)),
	withDelete("basePath without sys", "time/none", Daily, `basePath="${kafka.logs.dir}"`, Named("server.log.*", IfOld)),
	withDelete("basePath in a subfolder", "time/none", Daily, `basePath="`+logDir+`/old"`, Named("server.log.*", IfOld)),
	withDelete("basePath from elsewhere", "time/", Daily, `basePath="${env:LOGS}"`, Named("server.log.*", IfOld)),
	withDelete("a script", "time/", Daily, "", `<ScriptCondition><ScriptRef ref="purge"/></ScriptCondition>`),

	WithLoggers("own appender",
		ToServer+`<Logger name="state.change.logger" additivity="false"><AppenderRef ref="state"/></Logger>`),
	WithLoggers("twice",
		ToServer+`<Logger name="state" level="trace"><AppenderRef ref="state"/><AppenderRef ref="state"/></Logger>`),
	WithLoggers("misspelt",
		`<Root level="DEBUGG"><AppenderRef ref="server"/></Root><Logger name="kafka" level="WARNING" additivity="no"/>`),
	WithLoggers("no root", `<Logger name="kafka" level="${missing:-DEBUG}"><AppenderRef ref="server"/></Logger>`),

	YAMLConfig("YAML", "time/age", "    RollingFile:\n    - {"+YAMLServer+
		`, DefaultRolloverStrategy: {Delete: {basePath: "`+logDir+
		`", IfFileName: {glob: "*.log.*"}, IfLastModified: {age: P3D}}}}`),
	YAMLConfig("a repeated key", "",
		"    RollingFile: {"+YAMLServer+"}\n    RollingFile: {"+strings.ReplaceAll(YAMLServer, "server", "other")+"}"),
	YAMLConfig("a list with types", "time/none", "    appender:\n    - {type: RollingFile, "+YAMLServer+"}"),
	YAMLConfig("an alias", "time/none", "    RollingFile:\n    - {"+strings.ReplaceAll(YAMLServer, "server", "other")+
		`, DefaultRolloverStrategy: &keep {Delete: {basePath: "`+logDir+`", IfLastModified: {age: P3D}}}}`+
		"\n    - {"+YAMLServer+", DefaultRolloverStrategy: *keep}"),

	PropertiesConfig("short form", "time/none",
		"rootLogger=WARN, server", "rootLogger.level=DEBUG", "logger.k=debug", "logger.k.name=kafka"),
	PropertiesConfig("long form", "time/age", "rootLogger.level=info", "rootLogger.appenderRef.a.ref=server",
		"appender.s.x.type=DefaultRolloverStrategy", "appender.s.x.d.type=Delete", "appender.s.x.d.basePath="+logDir,
		"appender.s.x.d.n.type=IfFileName", "appender.s.x.d.n.glob=*.log.*",
		"appender.s.x.d.n.m.type=IfLastModified", "appender.s.x.d.n.m.age=3d"),
	PropertiesConfig("a reference with no appenderRef", "time/none",
		"rootLogger=INFO, server", "loggers=a", "logger.a.name=state", "logger.a.level=TRACE",
		"logger.a.additivity=false", "logger.a.s.ref=server"),
}

// Faults are broken configs, each with a part of its error.
var Faults = []struct{ File, Text, Want string }{
	{"log4j2.xml", WithLoggers("", "\n<Root>").Text, "log4j2.xml:4: broken XML: an end tag does not match"},
	{
		"log4j2.xml", WithLoggers("", `<SMTP smtpPassword="a&hunter2;"/>`).Text,
		"log4j2.xml:3: broken XML: an & must be written &amp;",
	},
	{"log4j2.xml", WithLoggers("", strings.Repeat("<a>", 99)).Text, "limit of 50 levels"},
	{"log4j2.yaml", YAMLConfig("", "", "    File: {"+YAMLServer).Text, "broken YAML: did not find expected ',' or '}'"},
	{
		"log4j2.yaml", YAMLConfig("", "", "    File: {"+YAMLServer+", password: *hunter2}").Text,
		"broken YAML: unknown anchor",
	},
	{
		"log4j2.properties", PropertiesConfig("", "", "appender.s.x.max=3").Text,
		"log4j2.properties:6: log4j2 refuses the file: a component here has no type",
	},
	{
		"log4j2.properties", PropertiesConfig("", "", "logger.a.level=INFO").Text,
		"log4j2.properties:6: log4j2 refuses the file: an appender or logger",
	},
	{
		"log4j2.properties", PropertiesConfig("", "", "appenders=s", "appender.t.type=Console").Text,
		"log4j2.properties:7: log4j2 refuses the file: this key",
	},
	{
		"log4j2.properties", PropertiesConfig("", "", "loggers=a", "logger.a.name=kafka", "logger.b.name=state").Text,
		"log4j2.properties:8: log4j2 refuses the file: this key",
	},
	{
		"log4j2.properties", PropertiesConfig("", "", "kafka.logs.dir=logs").Text,
		"log4j2.properties:6: log4j2 refuses the file: this key",
	},
	{"log4j.properties", "\ufeff" + Examples[0].Text, "log4j.properties:1: the file starts with a byte order mark"},
	{
		"log4j.properties", Examples[0].Text + `log4j.appender.mail.SMTPPassword=\uhunter2`,
		"log4j.properties:7: Java cannot read this line",
	},
	{"kafka", "/var/log/kafka/*.log {\r\n daily\r\n}\r\n", "kafka:1: logrotate skips a stanza with Windows line ends"},
	{"kafka", "/var/log/kafka/*.log {\n daily\n", "kafka:1: this stanza has no closing }"},
	{"kafka", "/var/log/kafka/*.log {\n daily\n postrotate\n}\n", "kafka:3: this script has no endscript"},
}

// Rotations are logrotate configs with %s for the log's path, and how each rotates it.
var Rotations = []struct {
	Name, Text string
	Want       cluster.RotateMethod
}{
	{"default", "%s {\n  daily\n}\n", cluster.RotateByMove},
	{"create", "\"%s\"\n{\n  create 0600\n  # copytruncate\n}\n", cluster.RotateByMove},
	{"copytruncate", "%s{\n  copytruncate\n}\n", cluster.RotateByCopyTruncate},
	{"on the first line", "%s { copytruncate\n}\n", cluster.RotateByCopyTruncate},
	{"inherited", "copytruncate\n%s {\n  daily\n}\n", cluster.RotateByCopyTruncate},
	{"set too late", "%s {\n  daily\n}\ncopytruncate\n", cluster.RotateByMove},
	{"taken back", "copytruncate\n%s {\n  nocopytruncate\n}\n", cluster.RotateByMove},
	{"renamecopy", "%s {\n  copytruncate\n  renamecopy\n}\n", cluster.RotateByMove},
	{"copy", "%s {\n  copy\n}\n", cluster.RotateByCopy},
	{"in a script", "%s {\n  postrotate\n    f() {\n    copytruncate\n    }\n  endscript\n}\n", cluster.RotateByMove},
}
