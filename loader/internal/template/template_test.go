package template

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/textfile"
)

func TestKinds(t *testing.T) {
	for kind, tags := range map[Kind][]string{
		Comment: {
			"{# a\n{{ b }} #}", "{{/* a }} */}}", "{{- /* a\nb */ -}}", "<%# if %>", "<% # a\n # b\n -%>",
			"{{ ansible_managed }}", "{{ ansible_managed | comment('xml') }}", `{{ "by hand" | comment }}`,
		},
		Prints: {
			"{{ a |\n b }}", "{{ range(3) | join }}", "{{ end_port }}", "{{ ansible_managed_keys }}", "{% include 'a' %}",
			"<%= @a if b %>", `{{- include "a" . -}}`,
		},
		Opens: {
			"{{- if .a }}", "{{ range $a := .b }}", "{%if a%}", "{%- for a in b\n if a %}", "{% set a %}",
			"<% if (@a or\n @b) -%>", "<%- @a.each do |k, v| -%>", "<% @a.each { |k| %>", "<% if $a { -%>",
			"<% a = 1\nunless a # the end\n%>", "<% while a do %>", "%{ if a ~}", "%{~ for k, v in a }",
		},
		Else: {"{{ else if .a }}", "{% elif a %}", "<% elsif a %>", "<% } else { %>", "<% when 1 %>", "%{else}"},
		Ends: {"{{- end -}}", "{%endfor%}", "<%- end -%>", "<% } -%>", "%{ endif ~}", "%{endfor}"},
		Silent: {
			"{{ $a := 1 }}", "{% set a = 1 %}", "<% a = 'do' if b %>", "<% if a then b = 1 end %>", "<%- | String $a | -%>",
		},
	} {
		for _, text := range tags {
			got := Scan("a\n" + text + "\n")
			if len(got) != 1 || got[0].Kind != kind || got[0].Text != text || got[0].Line != 2 {
				t.Errorf("%q: got %+v, want kind %d", text, got, kind)
			}
		}
	}
}

func TestNoTags(t *testing.T) {
	for _, text := range []string{
		"%replace{%msg}{a}{100%}", "<%t> 5%>", "${#a} ${b#}", "{a: {b: 1}}", "{{ open", "{", "%{facts.os} %{format}",
	} {
		if got := Scan(text); got != nil {
			t.Errorf("%q has %+v", text, got)
		}
	}
	if got := Scan("# {{ starts a tag\na=1\nb={{ c }}"); len(got) != 1 || got[0].Line != 3 {
		t.Errorf("a stray opener gives %+v", got)
	}
}

func TestMask(t *testing.T) {
	const text = "{# a\nb #}c\n{% for a in b %}\n{% if a %}\nd={{ e\n}},f\n{% endif %}{% endfor %}\n" +
		"g{% if a %}h{% endif %}"
	standIn := func(tag Tag) string { return map[Kind]string{Prints: "?"}[tag.Kind] }
	var got []string
	for _, line := range Mask(textfile.Lines([]byte(text)), standIn) {
		got = append(got, fmt.Sprintf("%s %t %t", line.Text, line.Conditional, line.Branch != nil && line.Branch.InLoop))
	}
	const want = " false false|c false false| false false| false true|" +
		"d=?,f true true| false true| false true|gh true false"
	if strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func FuzzMask(f *testing.F) {
	f.Add("{# a\r\n#}{% if a %}\r<% end; end %>{{/* a */}}{{ else }}{{}}<%>{%}")
	f.Fuzz(func(t *testing.T, text string) {
		StripComments([]byte(text))
		lines := textfile.Lines([]byte(text))
		if got, want := len(Mask(lines, func(Tag) string { return "?" })), len(lines); got != max(1, want) {
			t.Errorf("%d lines, want %d", got, want)
		}
	})
}
