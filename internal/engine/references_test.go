package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func codes(findings []finding) (all []string) {
	for _, found := range findings {
		all = append(all, found.Code)
	}
	return all
}

func TestNothingIsConcludedFromClustersThatDisagreeOnTheSubnet(t *testing.T) {
	cluster := func(pods string) string {
		return fmt.Sprintf("apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}\n"+
			"spec: {clusterNetwork: {pods: {cidrBlocks: [%s]}}, controlPlaneRef: {kind: KubeadmControlPlane, name: a}}\n---\n", pods)
	}
	// The mask fits the large subnet, and is too short for the small one.
	small, large := cluster("10.8.0.0/22"), cluster("10.8.0.0/16")
	plane := controlPlane(`clusterConfiguration: {controllerManager: {extraArgs: {node-cidr-mask-size: "20"}}}`)
	for name, c := range map[string]struct {
		clusters string
		want     []string
	}{
		"the small one":       {small, []string{"node-cidr-mask"}},
		"the small one twice": {small + small, []string{"node-cidr-mask"}},
		"the large one":       {large, nil},
		"small, then large":   {small + large, nil},
		"large, then small":   {large + small, nil},
	} {
		t.Run(name, func(t *testing.T) {
			findings, _ := check(t, c.clusters+plane, "--rules", "args-dedupe")
			assert.Equal(t, c.want, codes(findings))
		})
	}
}
