// Package openapi generates the schema that makes kustomize merge Cluster API's v1beta2 argument lists by name.
package openapi

import (
	"encoding/json"
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/locate"
)

type document struct {
	Swagger     string             `json:"swagger"`
	Info        map[string]string  `json:"info"`
	Paths       struct{}           `json:"paths"`
	Definitions map[string]*schema `json:"definitions"`
}

// schema is the part of an OpenAPI schema that kustomize reads when it merges.
type schema struct {
	Ref        string             `json:"$ref,omitempty"`
	Type       string             `json:"type,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	merging
}

type merging struct {
	Kinds    []groupVersionKind `json:"x-kubernetes-group-version-kind,omitempty"`
	Strategy string             `json:"x-kubernetes-patch-strategy,omitempty"`
	Key      string             `json:"x-kubernetes-patch-merge-key,omitempty"`
	Keys     []string           `json:"x-kubernetes-list-map-keys,omitempty"`
}

type groupVersionKind struct {
	Group   string `json:"group"`
	Kind    string `json:"kind"`
	Version string `json:"version"`
}

const listVersion = "v1beta2"

// Schema returns the schema as JSON. It replaces kustomize's own schema, so it also describes how built-in types merge.
func Schema() ([]byte, error) {
	definitions, err := builtIn()
	if err != nil {
		return nil, err
	}
	for _, kind := range locate.ClusterAPIKinds() {
		root := &schema{merging: merging{Kinds: []groupVersionKind{{kind.Group, kind.Kind, listVersion}}}}
		for _, path := range locate.ArgumentPaths() {
			*root.at(slices.Concat(kind.Spec, path)) = schema{
				Type: "array", Items: &schema{Type: "object"}, merging: merging{Strategy: "merge", Key: "name"},
			}
		}
		definitions[kind.Group+"."+listVersion+"."+kind.Kind] = root
	}
	info := map[string]string{"title": `Merge keys for kustomize, written by "kubeadmend openapi"`, "version": listVersion}
	text, err := json.MarshalIndent(document{Swagger: "2.0", Info: info, Definitions: definitions}, "", "  ")
	return append(text, '\n'), err
}

// at returns the schema of a nested field, and creates any missing levels.
func (s *schema) at(keys []string) *schema {
	for _, key := range keys {
		if s.Properties == nil {
			s.Type, s.Properties = "object", map[string]*schema{}
		}
		if s.Properties[key] == nil {
			s.Properties[key] = &schema{}
		}
		s = s.Properties[key]
	}
	return s
}
