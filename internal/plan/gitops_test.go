package plan_test

import "testing"

func TestFluxAndArgoCD(t *testing.T) {
	flux := func(spec string) files {
		return files{"ops/a.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\nspec: {" + spec + "}"}
	}
	argo := func(kind, spec string) files {
		return files{"ops/a.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: " + kind + "\nmetadata: {name: a}\nspec: {" + spec + "}"}
	}
	const patches = ", patches: [{patch: x}]"
	repo := layered.with(files{"web/kustomization.yaml": "configMapGenerator: [{name: a}]", "fleet/eu/cp.yaml": controlPlane("eu", "v1.33.0", "")})
	prod, listed := repo.with(flux("path: ./prod")), files{"ops/kustomization.yaml": "resources: [a.yaml]"}
	set := func(version string) files {
		return argo("ApplicationSet", "template: {spec: {source: {path: 'fleet/{{name}}', targetRevision: "+version+"}}}")
	}
	component := func(replicas string) files {
		return files{"c/kustomization.yaml": "kind: Component\npatches: [{target: {name: a}, patch: '- {op: add, path: /spec/replicas, value: " + replicas + "}'}]"}
	}
	unknown, note := []string{"Kustomization/a unknown new/ops/a.yaml"}, []string{"note Kustomization/a in new/ops/a.yaml"}
	runChanges(t, map[string]change{
		"patch":             {prod, flux("path: ./prod" + patches), unknown},
		"variable":          {prod, flux("path: ./prod, postBuild: {substitute: {A: b}}"), unknown},
		"path":              {prod, flux("path: ./web"), unknown},
		"whole repository":  {repo.with(flux("")), flux("targetNamespace: a"), unknown},
		"interval":          {prod, flux("path: ./prod, interval: 1m"), nil},
		"created":           {repo, prod, nil},
		"deleted":           {prod, files{"ops/a.yaml": ""}, []string{"Kustomization/a unknown old/ops/a.yaml"}},
		"moved":             {prod, files{"ops/a.yaml": "", "b.yaml": prod["ops/a.yaml"]}, nil},
		"no clusters there": {repo.with(flux("path: web")), flux("path: web" + patches), nil},
		"path elsewhere":    {flux("path: x"), flux("path: x" + patches), note},
		"target":            {flux("path: x"), flux("path: x, patches: [{target: {kind: MachineDeployment}}]"), unknown},
		"patched by an overlay": {
			prod.with(listed), files{"ops/kustomization.yaml": "resources: [a.yaml]\npatches: [{target: {name: a}, patch: '- {op: add, path: /spec/namePrefix, value: a}'}]"},
			[]string{"Kustomization/a unknown new/ops"},
		},
		"root removed":       {prod.with(listed).with(files{"kustomization.yaml": "resources: [ops]"}), files{"kustomization.yaml": ""}, nil},
		"does not parse":     {repo.with(flux("[")), nil, nil},
		"only an annotation": {repo, files{"job.yaml": "metadata: {annotations: {argocd.argoproj.io/hook: Sync}}\n{% if a %}"}, nil},
		"stops parsing":      {prod, flux("["), []string{"File/new/ops/a.yaml unknown new/ops/a.yaml"}},
		"ApplicationSet":     {repo.with(set("a")), set("b"), []string{"ApplicationSet/a unknown new/ops/a.yaml"}},
		"Application": {
			repo.with(argo("Application", "source: {path: prod}")), argo("Application", "source: {path: prod, kustomize: {patches: [{patch: x}]}}"),
			[]string{"Application/a unknown new/ops/a.yaml"},
		},
		"created with a patch": {repo, flux("path: prod, patches: [{target: {kind: MachineDeployment}}]"), unknown},
		"its Component":        {repo.with(flux("path: prod, components: [../c]")).with(component("1")), component("2"), unknown},
		"the Component of a listed one": {
			repo.with(flux("path: prod, components: [../c]")).with(listed).with(component("1")), component("2"), []string{"Kustomization/a unknown new/ops"},
		},
		"another Component": {prod.with(component("1")), component("2"), nil},
		"its patch file": {
			repo.with(argo("Application", "source: {path: prod, kustomize: {patches: [{path: ../p.yaml}]}}")).with(files{"p.yaml": "- {op: remove, path: /a}"}),
			files{"p.yaml": "- {op: remove, path: /b}"}, []string{"Application/a unknown new/ops/a.yaml"},
		},
		"chart": {
			repo.with(argo("Application", "sources: [{chart: a}]")), argo("Application", "sources: [{chart: b}]"),
			[]string{"note Application/a in new/ops/a.yaml"},
		},
	})
}
