package main

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// recordKubeadm reads the release's row of releases.tsv, kubeadm's own feature gates, and the flags of its etcd.
func (t tables) recordKubeadm(r release) error {
	const app = "kubernetes/cmd/kubeadm/app/"
	files, err := r.parse(app+"constants/constants.go", app+"util/config/common.go", app+"features/features.go")
	if err != nil {
		return err
	}
	apis, err := kubeadmAPIs(r, files)
	if err != nil {
		return err
	}
	etcd, _ := files.text(files.value("DefaultEtcdVersion"))
	gates := files.value("InitFeatureGates")
	if !strings.HasPrefix(etcd, "3.") || gates == nil || len(apis) == 0 {
		return errors.New("found no DefaultEtcdVersion of 3.x, no InitFeatureGates or no API version in kubeadm")
	}
	own := t.releases.ensure(minorCell(r.minor()))
	own["source"], own["kubeadm_apis"], own["etcd"] = r.tag, strings.Join(apis, ","), strings.Join(strings.Split(etcd, ".")[:2], ".")

	features := files.entries(gates)
	if err := observeAll(t.kubeadmGates, t.observation(r), features); err != nil {
		return err
	}
	for name, feature := range features {
		spec := files.gateSpec(files.entries(feature)["FeatureSpec"])
		recordLock(t.kubeadmGates.get(name), r.minor(), spec.Locked, spec.Default)
	}
	return t.recordEtcd(r.fetch, own.minor("etcd"))
}

// kubeadmAPIs returns the API versions that kubeadm init reads: those with types, unless validateSupportedVersion
// refuses them.
func kubeadmAPIs(r release, files goFiles) ([]string, error) {
	module, err := r.module("kubernetes")
	if err != nil {
		return nil, err
	}
	typeFiles, err := fs.Glob(module, "cmd/kubeadm/app/apis/kubeadm/v*/types.go")
	old, experimental := files.entries(files.value("oldKnownAPIVersions")), files.entries(files.value("experimentalAPIVersions"))
	var apis []string
	for _, file := range typeFiles {
		api := path.Base(path.Dir(file))
		if name := "kubeadm.k8s.io/" + api; old[name] == nil && experimental[name] == nil {
			apis = append(apis, api)
		}
	}
	slices.Sort(apis)
	return apis, err
}
