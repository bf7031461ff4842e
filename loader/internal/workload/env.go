package workload

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// kafkaPrefix starts every variable that an image turns into a setting.
const kafkaPrefix = "KAFKA_"

// maxValueLength stops the growth of variables that expand each other. It is also the longest variable that Linux
// passes to a process.
const maxValueLength = 128 << 10

const (
	fromPod      = "the value is only known in the running pod"
	fromSecret   = "the value comes from a Secret"
	fromDeployer = "the value comes from the deployer or a config provider"
	fromScript   = "a script gives the value when the container starts"
)

// variableReference matches $(NAME), and the $$ that escapes one.
var variableReference = regexp.MustCompile(`\$\$|\$\([-.\w]+\)`)

// unknownValue returns a value that is certainly set, but to something that the files do not show.
func unknownValue(reason string) image.Value { return image.Value{Text: "${unknown}", Unknown: reason} }

// readEnv sets the container's variables. Those in env win over those from envFrom.
func (c *container) readEnv() {
	for _, from := range c.spec.Get("envFrom").Items() {
		c.readEnvFrom(from)
	}
	for _, item := range c.spec.Get("env").Items() {
		name := item.Get("name")
		if name.Unknown() != "" {
			c.Partial = cmp.Or(c.Partial, "the name of one of the container's variables is not known")
			continue
		}
		c.Env.Set(c.variable(name.Text(), item))
	}
}

func (c *container) readEnvFrom(from yamlnode.Field) {
	prefix, name := from.Get("prefix").Text(), from.Get("configMapRef", "name").Literal()
	if data, ok := c.pod.namespace.ConfigMap(name); ok {
		for _, member := range data.Members() {
			v := c.fromConfigMap(prefix+member.Key, member)
			v.Shared = true
			c.Env.Set(v)
		}
		return
	}
	if n := min(len(prefix), len(kafkaPrefix)); prefix[:n] != kafkaPrefix[:n] {
		return // no variable with this prefix can be a setting
	}
	reason := "envFrom names a ConfigMap that is not among the files, and could set any key"
	if from.Get("secretRef").Exists() {
		reason = "envFrom names a Secret, which could set any key"
	}
	c.Partial = cmp.Or(c.Partial, reason)
	for i, v := range c.Env {
		if strings.HasPrefix(v.Name, prefix) {
			c.Env[i].Unknown = reason
		}
	}
}

func (c *container) variable(name string, item yamlnode.Field) image.Variable {
	value, from := item.Get("value"), item.Get("valueFrom")
	v := image.Variable{Name: name, File: item.Path(), Line: value.Line}
	switch ref := from.Get("configMapKeyRef"); {
	case value.Text() != "" || !from.Exists():
		v.Value = c.expand(value)
	case ref.Exists():
		data, _ := c.pod.namespace.ConfigMap(ref.Get("name").Literal())
		for _, member := range data.Members() {
			if member.Key == ref.Get("key").Text() {
				return c.fromConfigMap(name, member)
			}
		}
		v.Value = unknownValue("the value comes from a ConfigMap's key that is not among the files")
	case from.Get("secretKeyRef").Exists():
		v.Value = unknownValue(fromSecret)
	default:
		v.Value = unknownValue(fromPod)
	}
	return v
}

func (c *container) fromConfigMap(name string, member yamlnode.Field) image.Variable {
	v := image.Variable{Name: name, Value: image.Value{Text: member.Text()}, File: member.Path(), Line: member.Line}
	if member.Unknown() != "" {
		v.Text, v.Unknown = member.Embedded(), fromDeployer
	}
	if strings.HasPrefix(name, kafkaPrefix) {
		c.usedMembers = append(c.usedMembers, member)
	}
	return v
}

// expand replaces each $(NAME) in a field with the variable defined so far. Any other reference makes the value
// unknown: Kubernetes leaves it as written, unless it names a variable that a Service adds.
func (c *container) expand(f yamlnode.Field) image.Value {
	written := f.Text()
	var v image.Value
	if f.Unknown() != "" {
		written, v.Unknown = f.Embedded(), fromDeployer
	}
	size := 0
	v.Text = variableReference.ReplaceAllStringFunc(written, func(match string) string {
		if match == "$$" {
			return "$"
		}
		v.Written = variableReference.ReplaceAllLiteralString(written, "${unknown}")
		found, ok := c.Env.Get(match[2 : len(match)-1])
		size += len(found.Text)
		if !ok || size > maxValueLength {
			v.Unknown = cmp.Or(v.Unknown, fromPod)
			return match
		}
		v.Unknown = cmp.Or(v.Unknown, found.Unknown)
		return found.Text
	})
	return v
}

// addServiceLink sets KAFKA_PORT if Kubernetes would, as it does for a Service named kafka that has a cluster IP.
func (c *container) addServiceLink() {
	const name = "KAFKA_PORT"
	links := c.pod.spec.Get("enableServiceLinks").Entry()
	linksMayBeOff := links != nil && links.Value != "true"
	if _, isSet := c.Env.Get(name); isSet || linksMayBeOff || !c.Image.IsConfluent() {
		return
	}
	service, ok := c.pod.namespace.Service("kafka")
	spec := service.Node.Get("spec")
	if ok && spec.Get("clusterIP").Text() == "" && spec.Get("type").Text() != "ExternalName" {
		c.ServiceLink = &image.Variable{Name: name, File: c.spec.Path(), Line: c.spec.Line}
	}
}
