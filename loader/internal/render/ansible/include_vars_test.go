package ansible

import (
	"path"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/loader/internal/source"
)

func TestFilesThatATaskMayInclude(t *testing.T) {
	const play, javaTasks = "site.yml", "roles/java/tasks/main.yml"
	for name, c := range map[string]struct{ in, task, picked, reads, skips string }{
		"a fixed file": {
			in: play, task: `include_vars: "{{ playbook_dir }}/vars/users.yml"`,
			reads: "vars/users.yml", skips: "vars/dev.yml roles/java/vars/users.yml",
		},
		"a fixed name in any folder": {
			in: play, task: `include_vars: "envs/{{ stage }}/secrets.yml"`,
			reads: "envs/prod/secrets.yml", skips: "envs/prod/group_vars/all.yml envs/prod/kafka.yml",
		},
		"a role's file for the operating system": {
			in: javaTasks, task: `include_vars: "{{ ansible_os_family }}.yml"`,
			reads: "roles/java/vars/Debian.yml", skips: "roles/connect/vars/main.yml vars/dev.yml",
		},
		"with_first_found": {
			in: javaTasks, task: `include_vars: "{{ item }}", with_first_found: ["{{ ansible_distribution }}.yml"]`,
			reads: "roles/java/vars/Debian.yml", skips: "examples/dev.yml vars/dev.yml",
		},
		"the first_found lookup": {
			in: javaTasks, task: `include_vars: "{{ lookup('first_found', p) }}", ` +
				`vars: {p: {files: ["{{ ansible_distribution }}.yml"], paths: ["{{ role_path }}/vars"]}}`,
			reads: "roles/java/vars/Debian.yml", skips: "vars/dev.yml",
		},
		"first_found's paths": {
			in: javaTasks, task: `include_vars: "{{ item }}", with_first_found: [{files: ["{{ stage }}.yml"], paths: [envs]}]`,
			reads: "envs/prod.yml", skips: "examples/local.yml vars/dev.yml",
		},
		"a name that the role lacks": {
			in: javaTasks, task: `include_vars: "{{ ansible_os_family }}.yml"`, reads: "vars/Debian.yml", skips: "extra.yml",
		},
		"a path out of the role": {
			in: javaTasks, task: `include_vars: "{{ role_path }}/../../vars/{{ stage }}.yml"`,
			reads: "vars/prod.yml roles/java/vars/main.yml",
		},
		"a folder in a variable": {
			in: javaTasks, task: `include_vars: {dir: "{{ folder }}"}`, reads: "envs/prod/kafka.yml roles/java/vars/main.yml",
		},
		"a picked file in a chosen folder": {
			in: play, task: `include_vars: "{{ stage }}/{{ part }}.yml"`, picked: "prod/kafka.yml", skips: "dev/kafka.yml",
		},
		"a glob in a chosen folder": {
			in: play, task: `include_vars: "{{ item }}", with_fileglob: ["envs/{{ stage }}/*.yml"]`,
			picked: "envs/prod/kafka.yml", reads: "envs/prod/disks.yml", skips: "envs/dev/kafka.yml",
		},
		"the fileglob lookup": {
			in: play, task: `include_vars: "{{ item }}", loop: "{{ query('fileglob', 'vars/*.yml') }}"`,
			picked: "vars/common.yml", reads: "vars/kafka.yml",
		},
		"a list in the first_found lookup": {
			in: play, task: `include_vars: "{{ lookup('first_found', [stage ~ '.yml', other]) }}", vars: {other: a.yml}`,
			reads: "vars/prod.yml",
		},
		"a condition": {
			in: play, task: `include_vars: "{% if live %}prod{% else %}dev{% endif %}.yml"`, reads: "vars/prod.yml",
		},
		"the task's own vars": {
			in: javaTasks, task: `include_vars: "{{ f }}", loop: [a.yml], vars: {f: "{{ role_path }}/vars/{{ item }}"}`,
			reads: "roles/java/vars/a.yml", skips: "envs/prod.yml",
		},
		"a loop": {
			in: play, task: `include_vars: "vars/{{ part }}.yml", loop: [users, disks], loop_control: {loop_var: part}`,
			reads: "vars/users.yml vars/disks.yml", skips: "vars/dev.yml",
		},
		"a role's folder": {
			in: javaTasks, task: `include_vars: {dir: vars}`, reads: "roles/java/vars/a/b.yml", skips: "vars/dev.yml",
		},
		"another role, by name": {
			in: javaTasks, task: `include_vars: ../../common/vars/main.yml`,
			reads: "roles/common/vars/main.yml", skips: "roles/connect/vars/main.yml",
		},
		"into one variable": {
			in: play, task: `include_vars: "file=vars/{{ stage }}.yml name=settings"`, skips: "vars/dev.yml",
		},
		"a picked file deep in the chosen folder": {
			in: play, task: `include_vars: {dir: "envs/{{ stage }}"}`, picked: "envs/prod/group_vars/all.yml",
			reads: "envs/prod/kafka.yml", skips: "envs/dev/kafka.yml",
		},
		"a picked file among those of a glob": {
			in: play, task: `include_vars: "{{ item }}", with_fileglob: ["vars/*.yml"]`, picked: "vars/common.yml",
			reads: "vars/kafka.yml", skips: "extra.yml",
		},
		"a picked file in another folder": {
			in: play, task: `include_vars: "{{ stage }}.yml"`, picked: "extra.yml", reads: "vars/prod.yml", skips: "dev.yml",
		},
	} {
		repo := repository{nameOf: path.Clean, files: []source.File{source.NewFile(c.in, []byte("- {"+c.task+"}"))}}
		for file := range strings.FieldsSeq(c.reads + " " + c.skips) {
			repo.files = append(repo.files, source.NewFile(file, nil))
		}
		repo.includePaths = repo.findIncludePaths()
		for want, files := range map[bool]string{true: c.reads, false: c.skips} {
			for file := range strings.FieldsSeq(files) {
				if got := repo.mayInclude(setter{file: file, kind: kindOf(file)}, strings.Fields(c.picked)...); got != want {
					t.Errorf("%s: may include %s: got %v, want %v", name, file, got, want)
				}
			}
		}
	}
}
