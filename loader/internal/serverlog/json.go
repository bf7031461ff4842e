package serverlog

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonRecord has the fields of a record in each of the JSON layouts.
type jsonRecord struct {
	Message *string `json:"message"`
	Level   string  `json:"level"`

	// log4j2's JsonLayout, and the template of that name.
	LoggerName string `json:"loggerName"`
	TimeMillis int64  `json:"timeMillis"`
	Instant    struct {
		EpochSecond  int64 `json:"epochSecond"`
		NanoOfSecond int64 `json:"nanoOfSecond"`
	} `json:"instant"`
	Thrown *jsonThrown `json:"thrown"`

	// The ECS template.
	ECSTime       string `json:"@timestamp"` // Logstash's too
	ECSLevel      string `json:"log.level"`
	ECSLogger     string `json:"log.logger"`
	ECSStackTrace string `json:"error.stack_trace"`
	ECSClass      string `json:"error.type"`
	ECSMessage    string `json:"error.message"`

	// The Logstash template, and log4j 1's JSONEventLayoutV1.
	LogstashLogger string        `json:"logger_name"`
	Exception      jsonException `json:"exception"`

	// The usual names in a custom template.
	Timestamp  string `json:"timestamp"`
	Logger     string `json:"logger"`
	StackTrace string `json:"stack_trace"`
}

// jsonException is Logstash's exception object. A custom template may put the stack trace there as a string instead.
type jsonException struct {
	Class      string `json:"exception_class"`
	Message    string `json:"exception_message"`
	StackTrace string `json:"stacktrace"`
}

func (e *jsonException) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '"' {
		return jsonv2.UnmarshalDecode(decoder, &e.StackTrace)
	}
	type object jsonException // without this method
	return jsonv2.UnmarshalDecode(decoder, (*object)(e))
}

type jsonThrown struct {
	Name    string      `json:"name"`
	Message string      `json:"message"`
	Cause   *jsonThrown `json:"cause"`
}

// record returns false if the time, the level, the logger or the message is missing.
func (j *jsonRecord) record() (rec record, ok bool) {
	if j.Message == nil {
		return rec, false
	}
	epoch := cmp.Or(j.TimeMillis, j.Instant.EpochSecond*1000+j.Instant.NanoOfSecond/1e6)
	if epoch > 0 {
		rec.time, ok = timestamp{clock: millis(epoch), zoned: true}, true
	} else {
		rec.time, _, ok = cutTimestamp([]byte(cmp.Or(j.ECSTime, j.Timestamp)))
	}
	rec.leadingLogger = []byte(cmp.Or(j.LoggerName, j.ECSLogger, j.LogstashLogger, j.Logger))
	rec.setMessage([]byte(*j.Message))
	return rec, ok && len(rec.leadingLogger) > 0 && rec.setLevel([]byte(cmp.Or(j.Level, j.ECSLevel)))
}

// stackTrace returns the record's exceptions as a text layout would print them.
func (j *jsonRecord) stackTrace() string {
	var causes []string
	for thrown := j.Thrown; thrown != nil; thrown = thrown.Cause {
		causes = append(causes, thrown.Name+": "+thrown.Message)
	}
	text := cmp.Or(j.ECSStackTrace, j.Exception.StackTrace, j.StackTrace, strings.Join(causes, "\n"+causedBy))
	// The class goes last, so that it counts only if the trace names none.
	if class := cmp.Or(j.ECSClass, j.Exception.Class); class != "" {
		text += "\n" + class + ": " + cmp.Or(j.ECSMessage, j.Exception.Message)
	}
	return text
}

// jsonReader holds what is reused from one JSON record to the next.
type jsonReader struct {
	decoder jsontext.Decoder
	// indented collects the lines of a record that JsonLayout has pretty-printed, from line indentedFrom on.
	indented     []byte
	indentedFrom int
}

var lenientJSON = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// readJSONRecords reads the records in text, and reports whether it held nothing else. A line has several records if
// JsonLayout is compact and has no eventEol.
func (r *reader) readJSONRecords(prefix, text []byte) bool {
	r.decoder.Reset(bytes.NewBuffer(text), lenientJSON)
	for {
		var fields jsonRecord
		err := jsonv2.UnmarshalDecode(&r.decoder, &fields)
		if errors.Is(err, io.EOF) {
			return true
		}
		rec, ok := fields.record()
		if err != nil || !ok {
			r.noteUnreadJSON(text)
			return false
		}
		rec.prefix = prefix
		r.readRecord(&rec)
		for line := range bytes.Lines([]byte(fields.stackTrace())) {
			r.readStackTraceLine(trimEnd(line))
		}
	}
}

// collectIndentedJSON collects a pretty-printed record, which runs from a line "{" to a line "}". It reports whether
// the line was part of one.
func (r *reader) collectIndentedJSON(line []byte) bool {
	if len(r.indented) > 0 {
		inside := hasPrefix(line, " ") && len(r.indented)+len(line) <= maxLine
		if inside || string(line) == "}" {
			r.indented = append(r.indented, line...)
			if !inside {
				r.endIndentedJSON()
			}
			return true
		}
		r.endIndentedJSON()
	}
	if string(line) == "{" || string(line) == ", {" { // the comma comes with complete="true"
		r.indented = append(r.indented, '{')
		r.indentedFrom = r.lineNumber
	}
	return len(r.indented) > 0
}

func (r *reader) endIndentedJSON() {
	current := r.lineNumber
	r.lineNumber = r.indentedFrom
	r.readJSONRecords(nil, r.indented)
	r.indented = r.indented[:0]
	r.lineNumber = current
}

// loggerField matches the logger's field in the JSON layouts of log4j2, Logstash and Elastic.
var loggerField = regexp.MustCompile(`"(?:log\.)?logger(?:_?[nN]ame)?"\s*:\s*"([^"]+)`)

// noteUnreadJSON records unparsed text as damage, if it is all or part of a server's JSON record.
func (r *reader) noteUnreadJSON(text []byte) {
	if !contains(text, `"log`) {
		return
	}
	if m := loggerField.FindSubmatch(text); m != nil && isServerLogger(m[1]) {
		r.sawUnreadJSON = true
		r.noteDamage("a JSON record that is cut off, or in a layout that kafvet does not read")
	}
}
