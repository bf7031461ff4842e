package logging

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"
)

var entityDeclaration = regexp.MustCompile(`<!ENTITY\s+([\w.-]+)`)

// parseXML reads a log4j2.xml. An entity that the file declares is a value that is not known: none is expanded or fetched.
func parseXML(s *config) (*element, error) {
	decoder := xml.NewDecoder(strings.NewReader(s.text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	decoder.Entity = map[string]string{}
	for _, m := range entityDeclaration.FindAllStringSubmatch(s.text, -1) {
		decoder.Entity[m[1]] = "TEMPLATE(" + nonWord.ReplaceAllString(m[1], "_") + ")"
	}
	open, texts := []*element{newElement("", 1)}, []string{""}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if top := len(open) - 1; errors.Is(err, io.EOF) && len(open[0].children) > 0 {
			return typed(open[0].children[0]), nil
		} else if err != nil {
			line, _ = decoder.InputPos()
			return nil, s.errorf(line, "broken XML: %s", xmlFault(err))
		} else if top > maxDepth {
			return nil, s.errorf(line, "the file nests past the limit of %d levels", maxDepth)
		}
		switch top := len(open) - 1; token := token.(type) {
		case xml.StartElement:
			open, texts = append(open, s.xmlElement(token, line)), append(texts, "")
		case xml.CharData:
			texts[top] += strings.TrimSpace(string(token))
		case xml.EndElement:
			s.adopt(open[top-1], open[top], texts[top])
			open, texts = open[:top], texts[:top]
		}
	}
}

func (s *config) xmlElement(start xml.StartElement, line int) *element {
	e := newElement(start.Name.Local, line)
	for _, attr := range start.Attr {
		e.set(attr.Name.Local, s.value(line, attr.Value))
	}
	return e
}

// typed returns a configuration with the kinds that the strict syntax gives, as in <Appender type="File">.
func typed(config *element) *element {
	if strings.EqualFold(config.attrs["strict"], "true") {
		config.walk(func(e *element) { e.kind = cmp.Or(strings.ToLower(e.attrs["type"]), e.kind) })
	}
	return config
}

// adopt gives a parent its child or, if the child is only text, an attribute.
func (s *config) adopt(parent, child *element, text string) {
	switch {
	case text != "" && len(child.attrs)+len(child.children) == 0:
		parent.set(child.kind, s.value(child.line, text))
		return
	case text != "" && child.kind == "property":
		child.set("value", s.value(child.line, text))
	case !known(unmask(text)) && len(child.children) > 0:
		s.open = cmp.Or(s.open, child.line)
	}
	parent.children = append(parent.children, child)
}

// xmlFault words an error without the decoder's quotations, which may be of a password.
func xmlFault(err error) string {
	switch {
	case strings.Contains(err.Error(), "EOF"):
		return "it ends too soon"
	case strings.Contains(err.Error(), "entity"):
		return "an & must be written &amp;"
	case strings.Contains(err.Error(), "closed by"):
		return "an end tag does not match its start tag"
	}
	return "a tag or a comment is malformed"
}
