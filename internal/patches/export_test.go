package patches

import (
	"strings"
	"testing"
)

// Misprint makes the PostRenderers form write one text in the place of another, until the test ends.
func Misprint(t *testing.T, right, wrong string) {
	t.Helper()
	original := hideDollars
	hideDollars = strings.NewReplacer(right, wrong)
	t.Cleanup(func() { hideDollars = original })
}
