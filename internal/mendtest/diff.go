package mendtest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)\S* @@`)

// assertDiffShows checks that applying a unified diff to before gives after. Both line numbers of each hunk must be
// exact.
func assertDiffShows(t testing.TB, diff, before, after string) {
	t.Helper()
	const noLineEnd = "\\ No newline at end of file\n"
	old, lines := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(diff))
	var made []string
	taken := 0
	for i := 2; i < len(lines); i++ {
		if header := hunkHeader.FindStringSubmatch(lines[i]); header != nil {
			from, _ := strconv.Atoi(header[1])
			made, taken = append(made, old[taken:max(from-1, 0)]...), max(from-1, 0)
			require.Equal(t, header[2], strconv.Itoa(len(made)+1), diff)
			continue
		}
		mark, text := lines[i][0], lines[i][1:]
		if i+1 < len(lines) && lines[i+1] == noLineEnd {
			text, i = strings.TrimSuffix(text, "\n"), i+1
		}
		if mark != '+' {
			require.Equal(t, old[taken], text, diff)
			taken++
		}
		if mark != '-' {
			made = append(made, text)
		}
	}
	require.Equal(t, after, strings.Join(append(made, old[taken:]...), ""), diff)
}
