package rollout_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// The guide is followed from top to bottom: each YAML block is written to the file that its first line names, and each
// command must print what the guide shows, where "..." stands for any text.
func TestTheGuide(t *testing.T) {
	rig.Program(t, "pre-commit")
	r, commands, cache := newRepository(t), 0, "PRE_COMMIT_HOME="+t.TempDir()
	guide := mendtest.Read(t, rig.Root(), "docs", "adopting.md")
	for _, block := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(guide, -1) {
		if block[1] == "yaml" {
			name, _, _ := strings.Cut(strings.TrimPrefix(block[2], "# "), "\n")
			mendtest.Write(t, r.dir, name, block[2])
			continue
		}
		require.Equal(t, "console", block[1])
		for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(block[2], -1)[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			pattern := strings.NewReplacer(`\.\.\.`+"\n", ".*", `\.\.\.`, ".*").Replace(regexp.QuoteMeta(shown))
			assert.Regexp(t, `(?s)\A`+pattern+`\z`, r.shell("set +e; exec 2>&1; "+command, cache).Stdout, command)
			commands++
		}
	}
	assert.Greater(t, commands, 10)

	// The hook that the guide installed stops a commit with a fault.
	result := r.shell("git checkout -q . && git checkout -q HEAD~3 clusters/base/workers.yaml && git commit -qm fault 2>&1", cache)
	assert.NotZero(t, result.Code)
	assert.Contains(t, result.Stdout, "args-dedupe/repeated-flag")
}
