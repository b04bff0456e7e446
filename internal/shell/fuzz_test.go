package shell_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/shell"
)

// FuzzRead checks what a rewriter relies on: a whole path is at the offset that its word reports, and the script
// still parses when the path is replaced.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"a /b >> /c || true", `sh -c "a \"/b\" $(c /d)"`, "bash <<-E\n\ta <<F /b\n\t/c $d\n\tF\n\tE\n", "a=`b \\`c /d\\``", "[[ ! -f /a ]] && exit",
		"f() { a '/b'; }; for c in /d; do f; done | e", "a $${B%.*}/c {{ d }} $'/e' <(f /g) <<< /h", "case /a in b) eval 'c /d';; esac",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		commands, _ := new(shell.Reader).Read(script, true)
		for _, c := range commands {
			if span, _, ok := c.Statement.Remove(); ok {
				require.True(t, 0 <= span.Start && span.Start <= span.End && span.End <= len(script))
			}
			words := c.Words
			for _, redirect := range c.Redirects {
				words = append(words, redirect.Word)
			}
			for _, word := range words {
				require.True(t, 0 <= word.Start && word.Start <= word.End && word.End <= len(script))
				for _, p := range shell.Paths(word.Text) {
					span, whole := word.Locate(p.Start, p.End)
					if !whole || !p.Whole() {
						continue
					}
					require.Equal(t, p.Text, script[span.Start:span.End])
					if !strings.Contains(script, "<<") { // where the path may be a heredoc's closing word
						_, err := new(shell.Reader).Read(script[:span.Start]+"/etc/a"+script[span.End:], true)
						require.NoError(t, err)
					}
				}
			}
		}
	})
}
