//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// freeTextKeys are broker keys that take any text.
var freeTextKeys = strings.Fields(`broker.rack ssl.provider ssl.protocol ssl.keystore.type ssl.truststore.type
	ssl.keymanager.algorithm ssl.trustmanager.algorithm ssl.secure.random.implementation sasl.kerberos.service.name
	sasl.kerberos.kinit.cmd ssl.keystore.location ssl.truststore.location`)

// roleForms are ways for a role to set a key. KEY is the key, VAR a name of the form's own, and each NUM a new number.
// The variables stand in the defaults, and perhaps again in the picked values and the role's vars.
var roleForms = []struct{ template, variables string }{
	{"KEY={{ VAR }}", "VAR: NUM"},
	{"KEY = {{VAR}}", "VAR: 'NUM'"},
	{"KEY={{ VAR }}", "VAR: yes"},
	{"KEY={{ VAR | lower }}", "VAR: yes"},
	{"KEY={{ VAR | bool | string | upper }}", "VAR: 'yes'"},
	{"KEY={{ VAR }}", "VAR: NUM_000"},
	{"KEY={{ VAR }}", "VAR: NUM.50"},
	{"KEY={{ VAR }}", "VAR: NUMe3"},
	{"KEY={{ VAR }}", "VAR: 0xNUM"},
	{"KEY=a{{ VAR }}", "VAR: 017"},
	{"KEY=a{{ VAR }}", "VAR: 1:30"},
	{"KEY=a{{ VAR }}b", "VAR: ~"},
	{"KEY={{ VAR }}", "VAR: [NUM, a, \"it's\", no, {b: 1.0}]"},
	{"KEY={{ VAR }}", "VAR: '{{ VAR_b }}'\nVAR_b: '{{ VAR_c.d }}'\nVAR_c:\n  d: NUM"},
	{"KEY={{ VAR * 2 }}", "VAR: '{{ VAR_b - NUM }}'\nVAR_b: 5"},
	{"KEY={{ VAR }}", "VAR: 'NUM-{{ VAR_b }}'\nVAR_b: 5"},
	{"KEY={{ VAR / 2 }} {{ -VAR // 4 }} {{ VAR % 7 }} {{ (VAR / 3) | round | int }}", "VAR: NUM"},
	{"KEY={{ VAR | join(',') }}", "VAR:\n  - NUM\n  - b"},
	{"KEY={{ VAR | map(attribute='a') | map('upper') | sort | join(';') }}", "VAR: [{a: zNUM}, {a: b}]"},
	{"KEY={{ VAR_none | default(VAR) }}", "VAR: NUM"},
	{"KEY={{ VAR.other | default('NUM', true) }}", "VAR: {other: ''}"},
	{"KEY={{ ('NUM' if VAR else 'b') | upper }}", "VAR: yes"},
	{"KEY={{ VAR | ternary('a', 'b') }}", "VAR: off"},
	{"KEY={{ [VAR, 999] | min }}", "VAR: NUM"},
	{"KEY={{ VAR.split('-')[1] | replace('a', 'b') | trim }}", "VAR: x-aNUM"},
	{"KEY={{ VAR is version('3.9', '>=') }} {{ 'a' in VAR }} {{ VAR is not none and VAR is string }}", "VAR: '3.10'"},
	{"{% if VAR is defined and VAR > 1 %}\nKEY={{ VAR }}\n{% else %}\nKEY=none\n{% endif %}", "VAR: NUM"},
	{"KEY={% for a in VAR %}{{ a }}{% if not loop.last %},{% endif %}{% endfor %}\n", "VAR: [NUM, 2]"},
	{"KEY=a {%- if VAR -%} b {#- c #}\n{%- endif +%}", "VAR: NUM"},
	{"{% for k, v in VAR.items() %}\n{{ k }}={{ v }}\n{% endfor %}", "VAR:\n  KEY: NUM"},
	{"{% for k, v in VAR | combine(VAR_b) | dictsort %}\n{{k}}={{v}}\n{% endfor %}", "VAR: {KEY: 1}\nVAR_b: {KEY: NUM}"},
	{"{{ VAR }}", "VAR: |\n  # more\n  KEY=NUM"},
	{"{% set VAR_l = [] %}\n{% for a in VAR %}{{ VAR_l.append(a ~ 1) }}{% endfor %}\nKEY={{ VAR_l }}", "VAR: [NUM]"},
	{"{% macro VAR_m(a) %}-{{ a }}{% endmacro %}\nKEY={{ VAR_m(VAR) }}", "VAR: NUM"},
	{"KEY={{ VAR | selectattr('a', 'defined') | rejectattr('a', 'eq', 1) | list }}", "VAR: [{a: NUM}, {a: 1}, {b: 2}]"},
	{"KEY={{ '%s:%d' % (VAR, 1) }} {{ '%s%%' | format(VAR) }} {{ VAR | regex_replace('[a-c]+', '.') }}", "VAR: abNUM"},
	{"KEY={{ inventory_hostname }}", "VAR: NUM"},
	{"KEY={{ VAR | b64encode }}", "VAR: aNUM"},
	{"{% if groups.all | length > 1 %}\nKEY={{ VAR }}\n{% endif %}", "VAR: NUM"},
}

// ownNumber matches what NUM becomes.
var ownNumber = regexp.MustCompile(`[1-4](\d\d)`)

// fillForm returns a form's text for a key.
func fillForm(random *rand.Rand, text, key, variable string) string {
	text = strings.NewReplacer("KEY", key, "VAR", variable).Replace(text)
	for strings.Contains(text, "NUM") {
		text = strings.Replace(text, "NUM", strconv.Itoa(100+random.IntN(400)), 1)
	}
	return text + "\n"
}

// Each value of a role's template is what Ansible writes, or is unknown. Editing the reported line changes it.
func TestOracleAnsibleRoles(t *testing.T) {
	const roles = 10
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 13))
	var playbook, hosts strings.Builder
	var deck []int
	for i := range roles {
		name := fmt.Sprintf("r%d", i)
		files := map[string]string{
			"templates/server.properties.j2": "{{ ansible_managed | default('') | comment }}\n" +
				"broker.id=1\nzookeeper.connect=zk:2181\n",
			"tasks/main.yml": "- template: {src: server.properties.j2, " +
				"dest: '{{ playbook_dir }}/" + name + ".out'}\n",
		}
		for j, key := range freeTextKeys {
			if len(deck) == 0 {
				deck = random.Perm(len(roleForms))
			}
			form, variable := roleForms[deck[0]], fmt.Sprintf("%s_%c", name, 'a'+j)
			deck = deck[1:]
			files["templates/server.properties.j2"] += fillForm(random, form.template, key, variable)
			for k, file := range []string{"defaults/main.yml", "../../host_vars/" + name + ".yml", "vars/main.yml"} {
				if k == 0 || j == 0 || random.IntN(3) == 0 {
					files[file] += fillForm(random, form.variables, key, variable)
				}
			}
		}
		for file, text := range files {
			writeFile(t, filepath.Join("roles", name, file), text)
		}
		fmt.Fprintf(&playbook, "- {hosts: %s, gather_facts: false, roles: [%[1]s]}\n", name)
		fmt.Fprintf(&hosts, "%s ansible_connection=local ansible_python_interpreter='{{ ansible_playbook_python }}'\n", name)
	}
	writeFile(t, "site.yml", playbook.String())
	writeFile(t, "hosts", hosts.String())
	deploy := func() map[string]string {
		runAnsible(t, "ansible-playbook", "-i", "hosts", "site.yml")
		values := map[string]string{}
		for i := range roles {
			for line := range strings.Lines(readFile(t, fmt.Sprintf("r%d.out", i))) {
				key, value, _ := strings.Cut(line, "=")
				values[fmt.Sprintf("r%d %s", i, strings.TrimSpace(key))] = strings.TrimSpace(value)
			}
		}
		return values
	}
	settings := map[string]cluster.Setting{}
	for i := range roles {
		name := fmt.Sprintf("r%d", i)
		node := snapshotOf(t, "roles/"+name, "--values", "host_vars/"+name+".yml")[0].Nodes[0]
		for _, key := range freeTextKeys {
			settings[name+" "+key] = node.Setting(key)
		}
	}
	wantValuesAndLines(t, settings, deploy)
}

// Each host's custom properties are those that Ansible gives it, wherever they are set.
func TestOracleAnsibleInventories(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(2, 13))
	variables := func(indent string) string {
		text := indent + "kafka_broker_custom_properties:\n"
		for _, at := range random.Perm(len(freeTextKeys))[:4] {
			text += fillForm(random, indent+"  KEY: NUM", freeTextKeys[at], "")
		}
		return text
	}
	const inventories = 4
	settings := map[string]cluster.Setting{}
	for i := range inventories {
		folder := fmt.Sprintf("i%d/", i)
		writeFile(t, folder+"hosts.yml", "all:\n  vars:\n"+variables("    ")+
			"  children:\n    zone:\n      hosts: {b01: , c: }\n      vars:\n"+variables("        ")+
			"kafka_broker:\n  vars:\n"+variables("    ")+
			"  children:\n    east:\n      hosts:\n        b[01:02]:\n      vars:\n"+variables("        ")+
			"    west:\n      vars:\n        ansible_group_priority: "+strconv.Itoa(i%2)+"\n"+variables("        ")+
			"      hosts:\n        b02:\n        c:\n"+variables("          "))
		for _, file := range []string{
			"group_vars/all", "group_vars/zone.yaml", "group_vars/kafka_broker/1.yml", "group_vars/kafka_broker/2.yml",
			"group_vars/east.yml", "host_vars/c.yml",
		} {
			if random.IntN(2) == 0 {
				writeFile(t, folder+file, variables(""))
			}
		}
		doc := snapshotOf(t, folder)[0]
		if len(doc.Nodes) != 3 {
			t.Fatalf("%s has %d nodes, want 3", folder, len(doc.Nodes))
		}
		for _, node := range doc.Nodes {
			for _, key := range freeTextKeys {
				settings[folder+node.Name+" "+key] = node.Setting(key)
			}
		}
	}
	wantValuesAndLines(t, settings, func() map[string]string {
		values := map[string]string{}
		for i := range inventories {
			var listed struct {
				Meta struct {
					Hostvars map[string]struct {
						Custom map[string]int `json:"kafka_broker_custom_properties"`
					}
				} `json:"_meta"`
			}
			t.Setenv("ANSIBLE_HASH_BEHAVIOUR", "merge")
			must(t, json.Unmarshal(runAnsible(t, "ansible-inventory", "-i", fmt.Sprintf("i%d/hosts.yml", i), "--list"), &listed))
			for host, vars := range listed.Meta.Hostvars {
				for key, value := range vars.Custom {
					values[fmt.Sprintf("i%d/%s %s", i, host, key)] = strconv.Itoa(value)
				}
			}
		}
		return values
	})
}

// runAnsible runs one of Ansible's programs, which keeps its own files in a temporary folder.
func runAnsible(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := kafkatest.Command(t, program, args...)
	home := t.TempDir()
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "ANSIBLE_HOME="+home, "ANSIBLE_REMOTE_TMP="+home,
		"ANSIBLE_PIPELINING=1")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", program, err, out, stderr.String())
	}
	return out
}

func snapshotOf(t *testing.T, args ...string) []*cluster.Document {
	t.Helper()
	got := kafvet(t, append([]string{"snapshot"}, args...)...)
	var snapshot cluster.Snapshot
	if err := json.Unmarshal([]byte(got.Stdout), &snapshot); err != nil || len(snapshot.Clusters) == 0 {
		t.Fatalf("no snapshot of %v: %v\n%s", args, err, got.Stderr)
	}
	return snapshot.Clusters
}

// wantValuesAndLines checks that each known setting has the value that the real program gives it.
// It then edits the line of each, and wants the program to give another value.
func wantValuesAndLines(t *testing.T, settings map[string]cluster.Setting, program func() map[string]string) {
	t.Helper()
	before := program()
	lines := map[string]cluster.Position{}
	given := 0
	for name, setting := range settings {
		want, isGiven := before[name]
		if isGiven {
			given++
		}
		if setting.Value.IsZero() || !isGiven && setting.Origin.Line == 0 {
			continue
		}
		lines[name] = cluster.Position{File: setting.Origin.File, Line: setting.Origin.Line}
		if got := fmt.Sprint(setting.Value.Any()); got != want {
			t.Errorf("%s is %q at %v, and the program gives %q", name, got, lines[name], want)
		}
	}
	t.Logf("%d of %d values are known", len(lines), given)
	if given == 0 || len(lines) < given*8/10 {
		t.Error("too few values are known")
	}
	edited := map[cluster.Position]bool{}
	for _, at := range lines {
		if !edited[at] {
			text := strings.Split(readFile(t, at.File), "\n")
			text[at.Line-1] = editedLine(at.File, text[at.Line-1])
			edited[at] = true
			writeFile(t, at.File, strings.Join(text, "\n"))
		}
	}
	after := program()
	for name, at := range lines {
		if after[name] == before[name] {
			t.Errorf("%s is still %q after an edit of %v", name, after[name], at)
		}
	}
}

// editedLine changes the value on a line. Every value that is not in a template has a number or the word yes.
func editedLine(file, line string) string {
	if filepath.Ext(file) == ".j2" {
		return strings.Replace(line, "=", "=edited", 1)
	}
	return strings.Replace(ownNumber.ReplaceAllString(line, "7$1"), "yes", "no", 1)
}
