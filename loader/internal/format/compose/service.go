package compose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// service is a Compose service with its layers merged.
type service struct {
	image.Container
	path   string
	line   int
	layers []layer

	// replicas is -1 if it cannot be known. replicasAt is zero unless the file sets the number.
	replicas   int
	replicasAt cluster.Position
	// profiles lists the service's profiles. It runs if one of them is on, or if it has none.
	profiles []string
}

// markPartial records that a part of the service's definition cannot be read. Only the first reason is kept.
func (s *service) markPartial(file string, line int, what string) {
	s.Partial = cmp.Or(s.Partial, fmt.Sprintf("%s:%d %s", file, line, what))
}

// get returns a field from the last layer that has it.
func (s *service) get(keys ...string) layer {
	for _, l := range slices.Backward(s.layers) {
		switch n := l.Get(keys...); {
		case n.Tag() == "!reset":
			return layer{}
		case n.Exists():
			return l.with(n)
		}
	}
	return layer{}
}

// value returns the layer's scalar, with its variables filled in.
func (l layer) value() string {
	if !l.IsScalar() {
		return ""
	}
	return l.expand(l.Text()).Text
}

// collect returns each layer's value of a field that Compose merges. It honours !reset and !override.
func (s *service) collect(key string) []layer {
	var values []layer
	for _, l := range s.layers {
		switch n := l.Get(key); {
		case n.Tag() == "!reset":
			values = nil
		case n.Tag() == "!override":
			values = []layer{l.with(n)}
		case n.Exists():
			values = append(values, l.with(n))
		}
	}
	return values
}

// scalarOrItems returns the items of a field that may be written as a list or as one scalar.
func scalarOrItems(n yamlnode.Node) []yamlnode.Node {
	if n.IsScalar() {
		return []yamlnode.Node{n}
	}
	return n.Items()
}

func (p *project) mergeLayers(s *service) {
	s.Image = image.Parse(s.get("image").value())
	s.IsBuiltLocally = s.get("build").Exists()
	for _, word := range slices.Concat(scalarOrItems(s.get("entrypoint").Node), scalarOrItems(s.get("command").Node)) {
		s.Command = strings.TrimSpace(s.Command + " " + word.Text())
	}
	s.replicas = 1
	if written := cmp.Or(s.get("scale"), s.get("deploy", "replicas")); written.Text() != "" {
		s.replicasAt = written.position()
		var err error
		if s.replicas, err = strconv.Atoi(written.value()); err != nil {
			s.replicas = -1
		}
	}
	if s.get("deploy", "mode").Text() == "global" {
		s.replicas = -1
	}
	for _, l := range s.collect("profiles") {
		for _, item := range l.Items() {
			s.profiles = append(s.profiles, l.with(item).value())
		}
	}
	for _, l := range s.collect("env_file") {
		for _, item := range scalarOrItems(l.Node) {
			p.mergeEnvFile(s, l.with(item))
		}
	}
	for _, l := range s.collect("environment") {
		s.mergeEnvironment(l)
	}
}

func (p *project) mergeEnvFile(s *service, item layer) {
	file, ok := item.resolvePath(item.Text() + item.Get("path").Text())
	var env source.File
	if ok {
		var err error
		env, err = p.tree.ReadFile(file)
		ok = err == nil
	}
	if !ok || item.Get("format").Exists() {
		s.markPartial(item.path, item.Line, "names an env_file that cannot be read")
		// The file could override any variable that the earlier files set.
		for i := range s.Env {
			s.Env[i].Unknown = s.Partial
		}
		return
	}
	// Even in an included file, an env_file sees only the variables of the outermost project.
	for _, v := range p.scope.parseEnv(env, s.Env) {
		v.Shared = true
		s.Env.Set(v)
	}
}

func (s *service) mergeEnvironment(l layer) {
	assign := func(name, text string, assigned bool, line int) {
		v := image.Variable{Name: name, File: l.path, Line: line}
		if assigned {
			v.Value = l.expand(text)
		} else {
			v.Value = l.expand("${" + name + "}")
		}
		s.Env.Set(v)
	}
	for _, m := range l.Members() {
		if m.Tag() == "!reset" {
			s.Env.Unset(m.Key)
		} else {
			assign(m.Key, m.Text(), m.IsScalar(), m.Line)
		}
	}
	for _, item := range scalarOrItems(l.Node) {
		written, text, assigned := strings.Cut(item.Text(), "=")
		if name := l.expand(written); name.Unknown != "" || strings.Contains(name.Text, "=") {
			s.markPartial(l.path, item.Line, "could set any variable")
		} else {
			assign(name.Text, text, assigned, item.Line)
		}
	}
}
