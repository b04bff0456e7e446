// Package upstream gives the generators the source of Kubernetes and of the projects around it.
package upstream

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
)

// Fetcher returns the files of a Go module.
type Fetcher func(module, version string) (fs.FS, error)

// Kubernetes returns k8s.io/kubernetes, or one of its staging modules, at a release's tag.
func (fetch Fetcher) Kubernetes(module, tag string) (fs.FS, error) {
	if module != "k8s.io/kubernetes" {
		tag = "v0" + strings.TrimPrefix(tag, "v1")
	}
	return fetch(module, tag)
}

var downloaded = map[string]fs.FS{}

// Download reads a module's archive in the module cache. The go command fetches the archive even when it then refuses
// the module for needing a newer Go. It runs outside any module, so that it leaves go.mod and go.sum alone.
func Download(module, version string) (fs.FS, error) {
	query := module + "@" + version
	if files, found := downloaded[query]; found {
		return files, nil
	}
	command := exec.Command("go", "mod", "download", "-json", query)
	command.Dir, command.Stderr = os.TempDir(), os.Stderr
	output, runErr := command.Output()
	var answer struct{ Version, Zip, Error string }
	if err := json.Unmarshal(output, &answer); err != nil || answer.Zip == "" {
		return nil, fmt.Errorf("go mod download %s: %w: %s", query, runErr, answer.Error)
	}
	archive, err := zip.OpenReader(answer.Zip)
	if err != nil {
		return nil, err
	}
	downloaded[query], err = fs.Sub(archive, module+"@"+answer.Version)
	return downloaded[query], err
}
