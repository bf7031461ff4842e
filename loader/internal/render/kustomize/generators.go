package kustomize

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// addGenerators adds the generated ConfigMaps and Secrets. The Secrets are left empty.
func (c *memoryCopy) addGenerators(written types.Kustomization) {
	for i, item := range c.doc.Get("configMapGenerator").Items() {
		c.addConfigMap(item, written.ConfigMapGenerator[i].GeneratorArgs)
	}
	for i, item := range c.doc.Get("secretGenerator").Items() {
		c.addSecret(item, written.SecretGenerator[i].GeneratorArgs)
	}
	for _, config := range c.pluginConfigs("generators") {
		var args types.GeneratorArgs
		err := decodeInto(config, &args)
		args.Name, args.Namespace = config.Get("metadata", "name").Str(), config.Get("metadata", "namespace").Str()
		switch kind := builtinKind(config); {
		case err == nil && kind == "ConfigMapGenerator":
			c.addConfigMap(config, args)
		case err == nil && kind == "SecretGenerator":
			c.addSecret(config, args)
		case config.Get("kind").Str() != "ksops": // ksops generates only Secrets
			c.leaveUnread(config, "it is a generator that kafvet does not run")
		}
	}
}

func (c *memoryCopy) addSecret(item *yamltree.Node, args types.GeneratorArgs) {
	s := c.newStep(yamltree.Map("", item.Origin), "")
	args.KvPairSources = types.KvPairSources{}
	c.sources = append(c.sources, s)
	c.spec.SecretGenerator = append(c.spec.SecretGenerator, types.SecretArgs{GeneratorArgs: s.stampGenerator(args)})
}

func (c *memoryCopy) addConfigMap(item *yamltree.Node, args types.GeneratorArgs) {
	data := yamltree.Map("data", item.Origin)
	args.KvPairSources = types.KvPairSources{LiteralSources: args.LiteralSources}
	for _, literal := range item.Get("literals").Items() {
		key, value, _ := strings.Cut(literal.Text, "=")
		member := literal.WithKey(key)
		member.Text = strings.Trim(value, `"'`)
		data.Set(member)
	}
	for _, entry := range item.Get("files").Items() {
		key, written := splitFileSource(entry.Str())
		if file, ok := c.readGeneratorFile(entry, written); ok {
			args.FileSources = append(args.FileSources, key+"="+c.store(file.Text))
			data.Set(yamltree.FromFile(key, file))
		}
	}
	for _, entry := range append(slices.Clone(item.Get("envs").Items()), item.Get("env")) {
		if file, ok := c.readGeneratorFile(entry, entry.Str()); ok {
			args.EnvSources = append(args.EnvSources, c.store(file.Text))
			for i, line := range textfile.Lines(file.Text) {
				key, value, _ := strings.Cut(strings.TrimLeft(line, " \t"), "=")
				data.Set(yamltree.String(key, value, file.Origin(i+1)))
			}
		}
	}
	name := yamltree.Map("metadata", item.Origin, yamltree.String("name", args.Name, item.Origin))
	s := c.newStep(yamltree.Map("", item.Origin, name, data), "")
	c.sources = append(c.sources, s)
	generator := types.ConfigMapArgs{GeneratorArgs: s.stampGenerator(args)}
	c.spec.ConfigMapGenerator = append(c.spec.ConfigMapGenerator, generator)
}

// readGeneratorFile reads a generator's file. A missing one is not an error, because such files are often
// kept out of git.
func (c *memoryCopy) readGeneratorFile(entry *yamltree.Node, written string) (source.File, bool) {
	if written == "" {
		return source.File{}, false
	}
	if name, err := c.builder.locate(c.kustomization, written); errors.Is(err, fs.ErrNotExist) {
		c.leaveUnread(entry, "a generator reads "+name+", which is not there")
		return source.File{}, false
	}
	return c.read(entry, written)
}

// stampGenerator returns a generator's arguments with the step's stamp among its annotations.
func (s *step) stampGenerator(args types.GeneratorArgs) types.GeneratorArgs {
	options := types.GeneratorOptions{}
	if args.Options != nil {
		options = *args.Options
	}
	annotations := map[string]string{s.stamp: ""}
	maps.Copy(annotations, options.Annotations)
	options.Annotations = annotations
	args.Options = &options
	return args
}

// addCharts adds each chart that the kustomization would inflate, as a release with its values.
func (c *memoryCopy) addCharts() {
	for _, chart := range c.doc.Get("helmChartInflationGenerator").Items() {
		c.leaveUnread(chart, "it inflates a Helm chart, which kafvet does not do")
	}
	for _, chart := range c.doc.Get("helmCharts").Items() {
		c.leaveUnread(chart, "it inflates a Helm chart, of which only the values are judged")
		release := yamltree.Release{
			Name: c.builder.newName(), Chart: chart.Get("name").Str(), Version: chart.Get("version").Str(),
			Repository: chart.Get("repo").Str(), Origin: chart.Origin,
		}
		if name := chart.Get("releaseName").Str(); name != "" || release.Chart != "" {
			release.Name = strings.Trim(name+"-"+release.Chart, "-")
		}
		addValuesFiles := func(items ...*yamltree.Node) {
			for _, item := range slices.DeleteFunc(items, (*yamltree.Node).IsNull) {
				if docs, file := c.parse(item, false); len(docs) > 0 {
					release.Values = yamltree.Overlay(release.Values, docs[0])
					c.sources = append(c.sources, &step{file: file})
				}
			}
		}
		switch file, inline := chart.Get("valuesFile"), chart.Get("valuesInline"); {
		case chart.Get("valuesMerge").Str() == "replace" && inline.Members() != nil:
			release.Values = inline.Clone()
		case chart.Get("valuesMerge").Str() == "merge":
			release.Values = inline.Clone()
			addValuesFiles(file)
		default:
			addValuesFiles(file)
			release.Values = yamltree.Overlay(release.Values, inline)
		}
		addValuesFiles(slices.Clone(chart.Get("additionalValuesFiles").Items())...)
		c.addDocuments([]*yamltree.Node{release.Resource()}, "")
	}
}
