package terraform

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// referableBlock matches the blocks that a Kafka resource in another file may depend on.
var referableBlock = regexp.MustCompile(lineStart + `(variable|locals|moved|provider|` +
	`resource[ \t]+"?(aiven_kafka|aws_msk_configuration|confluent_kafka_cluster_config))\b`)

// isModuleFile reports whether Terraform or OpenTofu would read a file of this name in a module's folder.
func isModuleFile(name string) bool {
	ext := extension(name)
	isLoaded := ext == ".tf" || ext == ".tofu" || isVars(name) && isAutoLoaded(name)
	return isLoaded && !strings.HasPrefix(name, ".")
}

func isVars(name string) bool { return extension(name) == ".tfvars" }

func isJSON(name string) bool { return path.Ext(name) == ".json" }

// isAutoLoaded reports whether Terraform loads a module's file without -var-file. Only some tfvars files need the flag.
func isAutoLoaded(name string) bool {
	return !isVars(name) || precedence(name) > 0 || strings.TrimSuffix(path.Base(name), ".json") == "terraform.tfvars"
}

// precedence returns 1 for an override file or an auto.tfvars file, which win over ordinary files, and otherwise 0.
func precedence(name string) int {
	stem := strings.TrimSuffix(strings.TrimSuffix(path.Base(name), ".json"), extension(name))
	isAutoVars := isVars(name) && strings.HasSuffix(stem, ".auto")
	isOverride := !isVars(name) && strings.HasSuffix("_"+stem, "_override")
	if isAutoVars || isOverride {
		return 1
	}
	return 0
}

// splitReplaced separates out the files that OpenTofu skips: x.tf beside x.tofu, and x.tf.json beside x.tofu.json.
func splitReplaced(files []source.File) (kept, replaced []source.File) {
	isReplaced := map[string]bool{}
	for _, f := range files {
		if at := strings.LastIndex(f.Path, ".tofu"); extension(f.Path) == ".tofu" {
			isReplaced[f.Path[:at]+".tf"+f.Path[at+len(".tofu"):]] = true
		}
	}
	for _, f := range files {
		if isReplaced[f.Path] {
			replaced = append(replaced, f)
		} else {
			kept = append(kept, f)
		}
	}
	return kept, replaced
}

// moduleFiles returns a module's files, whether or not they were given, in the order in which they apply.
func (r *reader) moduleFiles(m *module) []source.File {
	files := slices.Clone(r.folders[m.dir])
	var entries []fs.DirEntry
	if m.dir != stdin {
		entries, _ = r.tree.ReadDir(m.dir) // checkCalls reports a folder that cannot be listed
	}
	for _, entry := range entries {
		name := path.Join(m.dir, entry.Name())
		if entry.IsDir() || !isModuleFile(entry.Name()) || r.wasGiven(name) {
			continue
		}
		if file, err := r.tree.ReadFile(name); err == nil {
			files = append(files, file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			m.errs = append(m.errs, textfile.ReadError(err))
			m.brokenVars = m.brokenVars || isVars(name)
		}
	}
	slices.SortFunc(files, func(a, b source.File) int {
		return cmp.Or(cmp.Compare(precedence(a.Path), precedence(b.Path)), cmp.Compare(a.Path, b.Path))
	})
	return files
}

func (r *reader) wasGiven(name string) bool {
	_, found := r.indexOf(name)
	return found
}

// indexOf finds a file among those that were given.
func (r *reader) indexOf(name string) (int, bool) {
	return slices.BinarySearchFunc(r.files, name, func(f source.File, name string) int {
		return cmp.Compare(f.Path, name)
	})
}

// givenModule returns the part of a module that the user asked to check: the topics, clusters and calls in the given
// files. From the module's other files it keeps only what the given ones may refer to.
func (r *reader) givenModule(dir string) *module {
	m := *r.module(dir)
	m.contextFiles = map[string]bool{}
	needless := map[string]bool{}
	for _, f := range m.sources {
		if !r.wasGiven(f.Path) {
			m.contextFiles[f.Path] = true
			mayMatter := isVars(f.Path) || isJSON(f.Path) || precedence(f.Path) > 0 || referableBlock.Match(f.Text)
			needless[f.Path] = !mayMatter
		}
	}
	m.sources = without(m.sources, func(f source.File) bool { return m.contextFiles[f.Path] })
	m.kafkaFiles = without(m.kafkaFiles, func(file string) bool { return m.contextFiles[file] })
	m.calls = without(m.calls, func(c call) bool { return m.contextFiles[c.file] })
	m.publicCalls = without(m.publicCalls, func(b *hclsyntax.Block) bool {
		return m.contextFiles[b.TypeRange.Filename]
	})
	m.files = without(m.files, func(file string) bool { return needless[file] })
	m.errs = without(m.errs, func(err error) bool {
		fault, ok := errors.AsType[*textfile.Error](err)
		return ok && needless[fault.File]
	})
	m.resources = without(m.resources, func(b *hclsyntax.Block) bool {
		return m.contextFiles[b.TypeRange.Filename] && !hasSharedSettings(b.Labels[0])
	})
	return &m
}

// without returns a copy of a list without the unwanted items.
func without[T any](list []T, unwanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

// filter returns a copy of a list with only the wanted items.
func filter[T any](list []T, wanted func(T) bool) []T {
	return without(list, func(item T) bool { return !wanted(item) })
}

// joinPath resolves a relative path from a folder. If the folder is a link, ".." leads to the parent of its target.
func (r *reader) joinPath(dir, relative string) string {
	written := path.Join(dir, relative)
	if !strings.HasPrefix(path.Clean(relative), "..") {
		return written
	}
	target := r.tree.Target(dir)
	fromTarget := path.Join(target, relative)
	if target != dir && r.tree.Target(written) != r.tree.Target(fromTarget) {
		return fromTarget
	}
	return written
}
