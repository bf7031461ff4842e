package logging

import (
	"regexp"
	"strings"
)

var (
	dateField = regexp.MustCompile(`'[^']*'|y+|Y+|M+|d+|H+|h+|m+|s+|S+|E+|[A-Za-z]`)
	// The parts of a filePattern: %d{yyyy-MM-dd}{UTC} and %03i.
	dateConverter  = regexp.MustCompile(`%d(?:ate)?(?:\{([^}]*)\}(?:\{[^}]*\})?)?`)
	indexConverter = regexp.MustCompile(`%(?:0?(\d))?i(?:ndex)?`)
)

// isCyclicDate reports whether a Java date format repeats within a month, so that new files overwrite old ones.
func isCyclicDate(format string) bool {
	for _, field := range dateField.FindAllString(format, -1) {
		if !strings.ContainsAny(field[:1], "'dEuaHhkKmsS") {
			return false
		}
	}
	return format != ""
}

// growsByDate reports whether a filePattern has a date that keeps producing new file names.
func growsByDate(pattern string) bool {
	for _, m := range dateConverter.FindAllStringSubmatch(pattern, -1) {
		if !isCyclicDate(m[1]) {
			return true
		}
	}
	return false
}

// sampleName returns a file name that a filePattern will produce some day.
func sampleName(pattern string) string {
	name := dateConverter.ReplaceAllStringFunc(pattern, func(converter string) string {
		format := dateConverter.FindStringSubmatch(converter)[1]
		if format == "" {
			format = "yyyy-MM-dd"
		}
		return dateField.ReplaceAllStringFunc(format, sampleField)
	})
	return indexConverter.ReplaceAllStringFunc(name, func(converter string) string {
		if width := indexConverter.FindStringSubmatch(converter)[1]; width > "1" {
			return strings.Repeat("0", int(width[0]-'1')) + "1"
		}
		return "1"
	})
}

var sampleFields = map[string]string{
	"yyyy": "2047", "YYYY": "2047", "yy": "47",
	"MMM": "Nov", "MM": "11", "M": "11",
	"dd": "23", "d": "23", "EEE": "Sat",
	"HH": "14", "H": "14", "hh": "10", "mm": "35", "ss": "46", "SSS": "789",
}

func sampleField(field string) string {
	if field[0] == '\'' {
		return strings.Trim(field, "'")
	}
	if text, ok := sampleFields[field]; ok {
		return text
	}
	return unknownValue
}
