// Package overlay_test compares what kubeadmend makes of random overlays with what the real kustomize builds.
package overlay_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
)

var seeds = flag.Int("seeds", 80, "how many random repositories to try")

type finding struct {
	Rule, Code, Severity, Message, File, Fix, HeldBecause string
	Line                                                  int
	Fixed                                                 bool
	Reaches                                               []string
}

type report struct {
	Findings []finding
	Summary  struct{ Fixed, Fixable int }
}

func run(t *testing.T, dir, stdin string, args ...string) rig.Result {
	command := rig.Kubeadmend(t, stdin, args...)
	command.Dir = dir
	result := command.Run(t)
	require.Less(t, result.Code, 2, result.Stderr)
	return result
}

func reportOf(t *testing.T, dir, stdin, command, path string) report {
	var parsed report
	require.NoError(t, json.Unmarshal([]byte(run(t, dir, stdin, command, "--format", "json", path).Stdout), &parsed))
	return parsed
}

// write returns a new directory with the files that keep accepts.
func (f *fleet) write(t *testing.T, keep func(name string) bool) string {
	dir := t.TempDir()
	for name, text := range f.files {
		if keep(name) {
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
	}
	return dir
}

// build returns what kustomize builds for each overlay, or "" where it fails.
func (f *fleet) build(t *testing.T, dir string) []string {
	var builds []string
	for _, overlay := range f.overlays {
		builds = append(builds, rig.Command{Path: rig.Program(t, "kustomize"), Args: []string{"build", overlay}, Dir: dir}.Run(t).Stdout)
	}
	return builds
}

func repaired(t *testing.T, builds []string) []string {
	builds = slices.Clone(builds)
	for i, build := range builds {
		if build != "" {
			builds[i] = run(t, "", build, "fix", "-").Stdout
		}
	}
	return builds
}

func TestRandomOverlays(t *testing.T) {
	var fixed, held, harmful, traced atomic.Int64
	t.Run("seed", func(t *testing.T) {
		for seed := range uint64(*seeds) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				f := newFleet(seed)
				dir := f.write(t, func(string) bool { return true })
				before := f.build(t, dir)
				want := repaired(t, before)
				checked := reportOf(t, dir, "", "check", ".")
				traced.Add(f.findsWhatTheBuildsHave(t, checked, before))

				made := reportOf(t, dir, "", "fix", ".")
				assert.Equal(t, checked.Summary.Fixable, made.Summary.Fixed, "check promises what fix does")
				assert.Equal(t, want, repaired(t, f.build(t, dir)), "fix changes what an overlay builds to")
				assert.Zero(t, reportOf(t, dir, "", "fix", ".").Summary.Fixed, "a second fix changes something")
				fixed.Add(int64(made.Summary.Fixed))

				// Repair the base as if it had no overlays. If that does no harm, nothing in it may be held back.
				blind := f.write(t, func(name string) bool { return strings.HasPrefix(name, "base/") })
				run(t, blind, "", "fix", ".")
				require.NoError(t, os.CopyFS(blind, os.DirFS(f.write(t, func(name string) bool { return !strings.HasPrefix(name, "base/") }))))
				harmless := !slices.Contains(before, "") && slices.Equal(want, repaired(t, f.build(t, blind)))
				if !harmless && !slices.Contains(before, "") {
					harmful.Add(1)
				}
				for _, found := range made.Findings {
					if strings.HasPrefix(found.File, "base/") && strings.Contains(found.HeldBecause, "overlay") {
						held.Add(1)
						assert.False(t, harmless, "held back without need: %s", found.Message)
					}
				}
			})
		}
	})
	t.Logf("%d fixes made and %d held back; a blind fix does harm in %d repositories; %d errors traced", fixed.Load(), held.Load(), harmful.Load(), traced.Load())
	for _, count := range []*atomic.Int64{&fixed, &held, &harmful, &traced} {
		assert.Greater(t, count.Load(), int64(*seeds/20), "the random overlays try too little")
	}
}

var flagName = regexp.MustCompile(`cloud-provider|container-runtime|ValidatingAdmissionPolicy`)

// findsWhatTheBuildsHave requires a finding for each error in kustomize's output, on a line that has the flag at fault,
// and that no finding names an overlay whose output lacks it. It returns how many lines it compared.
func (f *fleet) findsWhatTheBuildsHave(t *testing.T, checked report, builds []string) (traced int64) {
	for i, build := range builds {
		if build == "" {
			continue
		}
		var want, got []string
		for _, found := range reportOf(t, "", build, "check", "-").Findings {
			if found.Severity == "error" {
				want = append(want, found.Code+" "+flagName.FindString(found.Message))
			}
		}
		for _, found := range checked.Findings {
			if !slices.Contains(found.Reaches, "overlay "+f.overlays[i]) || found.Rule == "patch-effects" {
				continue
			}
			name := flagName.FindString(found.Message)
			if found.Severity == "error" {
				got = append(got, found.Code+" "+name)
			}
			if name != "" {
				traced++
				assert.Contains(t, strings.Split(f.files[found.File], "\n")[found.Line-1], name, found.Message)
			}
		}
		slices.Sort(want)
		slices.Sort(got)
		assert.Equal(t, slices.Compact(want), slices.Compact(got), f.overlays[i])
	}
	return traced
}
