package jinja

import (
	"errors"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// render renders a template. It shows an unknown piece as ?, and puts ~ before an uncertain one.
func render(t *testing.T, template string) (string, error) {
	t.Helper()
	variables := map[string]any{
		"n": 3, "u": Unknown{}, "next": "{{ n + 1 }}", "circle": "{{ circle }}", "missing": "{{ absent }}",
		"raw": Verbatim("{{ n }}"),
	}
	engine := Engine{Variable: func(name string) Value {
		if data, ok := variables[name]; ok {
			return Value{Data: data}
		}
		return undefined
	}}
	pieces, err := engine.Render(t.Context(), source.NewFile("t.j2", []byte(template)))
	var out strings.Builder
	for _, piece := range pieces {
		if piece.Uncertain {
			out.WriteString("~")
		}
		if piece.Unknown {
			out.WriteString("?")
		}
		out.WriteString(piece.Text)
	}
	return out.String(), err
}

func TestRender(t *testing.T) {
	for _, tt := range []struct{ template, want string }{
		{"{{ true }} {{ [1, 'a', none] }} {{ {'a': 1.0} }} {{ none }}.", "True [1, 'a', None] {'a': 1.0} ."},
		{"{{ 7 / 2 }} {{ -7 // 2 }} {{ -7 % 3 }} {{ 2 ** 10 }} {{ next * 2 }} {{ n ~ 'x' }}", "3.5 -4 2 1024 8 3x"},
		{"{{ ('a' if n > 5 else 'b' if n is odd else 'c') | upper }} {{ (n + 1) is even }}", "B True"},
		{"{{ absent.a | default(1) }} {{ '' | d(2, true) }} {{ u | default(1) }} {{ missing | d(1) }}", "1 2 ? ?"},
		{
			"{{ absent }} {{ circle }} {{ raw }} {{ lookup('pipe', 'id') }} {{ n | custom }} {{ 1 / 0 }}",
			"? ? {{ n }} ? ? ?",
		},
		{"{{ 1 < n < 2 }} {{ n + 1 is even }} {{ n is }}", "? ? ?"},
		{"{{ false and u }} {{ u and false }} {{ [n, u] | length }} {{ [n, u] | join }}", "False ? 2 ?"},
		{"{{ '3.10' is version('3.9', '>=') }} {{ n in [3] }} {{ 'a' not in 'abc' }}", "True True False"},
		{"{% if n %}\na\n{% endif %}\n  {%- if n -%}\n b {#- c #}\n{% endif %}", "a\nb"},
		{"#jinja2: lstrip_blocks: True\n  {% if n %}\na\n  {% endif %}\n", "a\n"},
		{"{% for i in range(4) if i != 1 %}{{ i }}{{ '' if loop.last else ',' }}{% endfor %}", "0,2,3"},
		{"{% set l = [] %}{% for i in [1, 2] %}{% set _ = l.append(i) %}{% endfor %}{{ l }}", "[1, 2]"},
		{"{% set l = [] %}{% for i in u %}{% set _ = l.append(1) %}{% endfor %}\n{{ l }}", "?"},
		{"{% if u %}\n  {% set a = 1 %}\n{% endif %}\nk=1", "k=1"},
		{"{% set a = 1 %}{% if u %}\n{% set a = 2 %}\nb\n{% endif %}\n{{ a }}", "~b\n?"},
		{"{% macro m(a, b=2) %}{{ a + b }}{% endmacro %}{{ m(1) }} {{ m(1, b=5) }}", "3 6"},
		{"{% if u %}\na\n{% elif n %}\nb\n{% else %}\nc\n{% endif %}\nd", "~a\n~b\nd"},
		{"k={% if u %}a\n{% else %}b\n{% endif %}\nc", "k=?\nc"},
		{"k={% if u %}a\n{% endif %}\nc", "k=?\n?c"},
		{"{% if u %}#{% endif %}k=1", "?k=1"},
	} {
		if got, err := render(t, tt.template); got != tt.want || err != nil {
			t.Errorf("%q gives %q, %v; want %q", tt.template, got, err, tt.want)
		}
	}
}

func TestLimits(t *testing.T) {
	repeat := func(step string) string { return "{% set a = ['x'] %}" + strings.Repeat(step, 80) + "{{ a }}" }
	for name, tt := range map[string]struct {
		template string
		want     error
	}{
		"far range":    {"{% for i in range(9007199254740991, 9000000000000000000) %}{% endfor %}", ErrEndless},
		"long range":   {"{% for i in range(10**12) %}{% endfor %}", ErrEndless},
		"nested loops": {strings.Repeat("{% for i in range(999) %}", 5) + strings.Repeat("{% endfor %}", 5), ErrEndless},
		"unknown blocks": {
			"{% for i in range(9999) %}{% for j in range(9999) %}a{% if u %}{% endif %}{% endfor %}{% endfor %}",
			ErrEndless,
		},
		"recursion":     {"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", ErrEndless},
		"long string":   {"{{ 'x' * 10**12 }}", ErrEndless},
		"long output":   {"{% for i in range(9999) %}{{ 'x' * 9999 }}{% endfor %}", ErrEndless},
		"doubled text":  {repeat("{% set a = a ~ a %}"), ErrEndless},
		"doubled list":  {repeat("{% set a = a + a %}"), ErrEndless},
		"shared list":   {repeat("{% set a = [a, a] %}"), ErrEndless},
		"list in self":  {repeat("{% set _ = a.append(a) %}"), ErrEndless},
		"deep brackets": {"{{ " + strings.Repeat("(", 100_000) + " }}", ErrUnsupported},
		"deep blocks":   {strings.Repeat("{% if n %}", 50_000), ErrUnsupported},
		"unclosed":      {"{% if n %}", ErrUnsupported},
	} {
		if _, err := render(t, tt.template); !errors.Is(err, tt.want) {
			t.Errorf("%s: the error is %v, want %v", name, err, tt.want)
		}
	}
}
