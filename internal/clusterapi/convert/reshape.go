package convert

import (
	"math"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// duration turns "5m" into 300 seconds, and back.
func duration(c *conversion, value *yaml.Node) {
	if !c.is(value, yaml.ScalarNode) {
		return
	}
	if c.to == v1beta1 {
		seconds, ok := wholeSeconds(value)
		if !ok {
			c.block(value, "%q is not a number of seconds, so it has no duration in v1beta1", value.Value)
			return
		}
		value.Value, value.Tag = (time.Duration(seconds) * time.Second).String(), yaml.NodeTagString
		return
	}
	d, err := time.ParseDuration(value.Value)
	if err != nil || d < 0 {
		c.block(value, "%q is not a duration such as 5m, so it has no number of seconds in v1beta2", value.Value)
		return
	}
	seconds := min(d/time.Second, math.MaxInt32)
	if seconds*time.Second != d {
		c.note(value, "%s becomes %d seconds, as it does in the API server", value.Value, seconds)
	}
	value.Value, value.Tag, value.Style = strconv.Itoa(int(seconds)), yaml.NodeTagInt, 0
}

func wholeSeconds(value *yaml.Node) (seconds int32, ok bool) {
	ok = value.ShortTag() == yaml.NodeTagInt && value.Decode(&seconds) == nil
	return seconds, ok && seconds >= 0
}

// group turns the apiVersion of an infrastructureRef into its apiGroup, and
// back. The API server keeps only the group, so any version will do.
func group(c *conversion, value *yaml.Node) {
	if !c.is(value, yaml.ScalarNode) {
		return
	}
	if c.to == v1beta1 {
		value.Value += "/" + c.versionOf(value.Value)
		return
	}
	name, version, ok := strings.Cut(value.Value, "/")
	insidePlaceholder := strings.Count(name, "{") != strings.Count(name, "}")
	if !ok || name == "" || strings.Contains(version, "/") || insidePlaceholder {
		c.block(value, "%q is not GROUP/VERSION, so it has no apiGroup in v1beta2", value.Value)
		return
	}
	value.Value = name
}

// versionOf finds a version for the infrastructureRef, which only a
// KubeadmControlPlane has, and which is back at its v1beta1 place by now.
func (c *conversion) versionOf(group string) string {
	if c.APIVersionOf != nil {
		kind := text(c.get(c.object, split("spec.machineTemplate.infrastructureRef.kind")...))
		if version := c.APIVersionOf(group, kind); version != "" {
			return version
		}
	}
	return v1beta1
}
