package format

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/sniff"
	"github.com/kafvet/kafvet/loader/internal/source"
)

var (
	// Documentation quotes configs, sometimes at length, but is not a config. A backup would be mistaken for an
	// alternative to its original. The rest are not text.
	skippedExtensions = strings.Fields(`.adoc .htm .html .ipynb .markdown .md .mdx .rst .txtar
		.bak .dpkg-dist .dpkg-old .old .orig .rej .rpmnew .rpmsave .swp
		.class .deb .gif .gz .index .jar .jpeg .jpg .pdf .png .rpm .svg .tar .tgz .timeindex .war .whl .zip`)
	configExtensions = strings.Fields(`.bicep .cfg .conf .config .env .epp .erb .gotmpl .hcl .j2 .json .nomad .out .pp
		.properties .sls .tf .tftpl .tfvars .tmpl .tofu .tpl .txt .yaml .yml`)
	kafkaWord = regexp.MustCompile(`(?i)kafka|broker|strimzi|topic|(\b|_)msk(\b|_)|\.properties`)
)

// isCandidate reports whether a file in a folder is worth opening.
func isCandidate(file string) bool {
	name := strings.ToLower(path.Base(file))
	if path.Ext(name) == ".xml" { // of all the XML in a repository, only a logger's or Kafka's own can matter
		return strings.Contains(name, "log") || strings.Contains(name, "kafka")
	}
	return !hasExtension(name, skippedExtensions...) && !sniff.IsSourceCode(name) && !strings.HasSuffix(name, "~")
}

// recordUnopened records the files and folders that could not be read, if they may be Kafka input.
func (r *reader) recordUnopened() {
	kafkaFolders := map[string]bool{}
	for file := range r.Inputs {
		kafkaFolders[path.Dir(file)] = true
	}
	for _, e := range r.unopened {
		if r.Inputs[e.Path] != nil || !mayBeKafkaInput(e, kafkaFolders[path.Dir(e.Path)]) {
			continue
		}
		if external, ok := errors.AsType[*source.ExternalFolderError](e.Err); ok {
			r.noteUnread(Unread{File: e.Path, Reason: external.Reason}, []byte(external.Destination), nil)
		} else {
			r.fail(textfile.ReadError(e.Err), nil)
		}
	}
}

// mayBeKafkaInput guesses whether an unreadable entry matters, from its name, its neighbours and the kind of error.
func mayBeKafkaInput(e source.Entry, besideKafka bool) bool {
	name := strings.ToLower(path.Base(e.Path))
	isConfig := hasExtension(name, configExtensions...)
	_, isExternal := errors.AsType[*source.ExternalFolderError](e.Err)
	switch {
	case e.Named, e.Listed:
		return true
	case isExternal:
		return besideKafka || kafkaWord.MatchString(name) || kafkaWord.MatchString(path.Base(e.Target))
	case errors.Is(e.Err, textfile.ErrIrregular):
		return path.Ext(name) == ".properties"
	case e.IsFolder, textfile.Refused(e.Err), kafkaWord.MatchString(name):
		return true
	case errors.Is(e.Err, fs.ErrPermission):
		return isConfig
	}
	return isConfig && besideKafka // a dangling link
}

// OnlyQuotes reports whether a file is YAML, a script or Terraform, in which properties or a tool's output can only be
// quoted text. It is false for a file that the user named.
func OnlyQuotes(file source.File) bool {
	return !file.Named && (isYAML(file.Path) || hasExtension(file.Path, ".sh", ".tf", ".tofu"))
}

func isYAML(file string) bool { return hasExtension(file, ".yaml", ".yml") }

func hasExtension(file string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(file)))
}
