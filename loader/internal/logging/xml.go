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

// parseXML reads a log4j2.xml. It never expands or fetches an entity that the file declares, and
// treats its value as unknown.
func parseXML(file *configFile) (*element, error) {
	decoder := xml.NewDecoder(strings.NewReader(file.text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	decoder.Entity = map[string]string{}
	for _, m := range entityDeclaration.FindAllStringSubmatch(file.text, -1) {
		decoder.Entity[m[1]] = "TEMPLATE(" + nonWord.ReplaceAllString(m[1], "_") + ")"
	}
	open, texts := []*element{newElement("", 1)}, []string{""}
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		top := len(open) - 1
		switch {
		case errors.Is(err, io.EOF) && len(open[0].children) > 0:
			return applyStrictTypes(open[0].children[0]), nil
		case err != nil:
			line, _ = decoder.InputPos()
			return nil, file.errorf(line, "broken XML: %s", describeXMLError(err))
		case top > maxDepth:
			return nil, file.errorf(line, "the file nests past the limit of %d levels", maxDepth)
		}
		switch token := token.(type) {
		case xml.StartElement:
			open = append(open, file.xmlElement(token, line))
			texts = append(texts, "")
		case xml.CharData:
			texts[top] += strings.TrimSpace(string(token))
		case xml.EndElement:
			file.addChild(open[top-1], open[top], texts[top])
			open, texts = open[:top], texts[:top]
		}
	}
}

func (f *configFile) xmlElement(start xml.StartElement, line int) *element {
	e := newElement(start.Name.Local, line)
	for _, attr := range start.Attr {
		e.set(attr.Name.Local, f.value(line, attr.Value))
	}
	return e
}

// applyStrictTypes takes each element's kind from its type attribute, as in <Appender type="File">,
// if the config uses the strict syntax.
func applyStrictTypes(config *element) *element {
	if strings.EqualFold(config.attrs["strict"], "true") {
		config.walk(func(e *element) { e.kind = cmp.Or(strings.ToLower(e.attrs["type"]), e.kind) })
	}
	return config
}

// addChild adds a child to its parent. A child that holds only text becomes an attribute instead.
func (f *configFile) addChild(parent, child *element, text string) {
	switch {
	case text != "" && len(child.attrs)+len(child.children) == 0:
		parent.set(child.kind, f.value(child.line, text))
		return
	case text != "" && child.kind == "property":
		child.set("value", f.value(child.line, text))
	case !isKnown(unmask(text)) && len(child.children) > 0:
		f.uncertainLine = cmp.Or(f.uncertainLine, child.line)
	}
	parent.children = append(parent.children, child)
}

// describeXMLError rewords a decoder's error, which may quote a password.
func describeXMLError(err error) string {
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
