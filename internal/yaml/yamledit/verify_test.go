package yamledit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The writer is not known to make any of these mistakes, so the wrong outputs are written by hand.
func TestVerifyRefusesAWrongOutput(t *testing.T) {
	const commented, object = "# note\na: 1 # note\nb: x # other\n", `{"a": 1, "b": "x"}`
	for name, c := range map[string]struct{ src, out, want string }{
		"the right output":             {commented, "# note\na: 2 # note\nb: x # other\n", ""},
		"a comment that moved":         {commented, "# note\n# note\na: 2\nb: x # other\n", ""},
		"a lost comment":               {commented, "# note\na: 2 # note\nb: x\n", "the result lacks a comment"},
		"one of two equal comments":    {commented, "a: 2 # note\nb: x # other\n", "the result lacks a comment"},
		"a comment that was cut short": {commented, "# note\na: 2 # note\nb: x # oth\n", "the result lacks a comment"},
		"the old value":                {commented, commented, "the result contains other data"},
		"a value of another type":      {commented, "# note\na: '2' # note\nb: x # other\n", "the result contains other data"},
		"a lost entry":                 {commented, "# note\na: 2 # note\n# other\n", "the result contains other data"},
		"an extra document":            {commented, "# note\na: 2 # note\nb: x # other\n---\nc: 3\n", "the result has other documents"},
		"broken YAML":                  {commented, "a: [2\n", "the result does not parse"},
		"JSON that stays JSON":         {object, `{"a": 2, "b": "x"}`, ""},
		"JSON that became YAML":        {object, `{"a": 2, "b": x}`, "the result is not JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := Parse([]byte(c.src))
			require.NoError(t, err)
			get(text, "a").Value = "2"
			p, err := newPlan(text.laidOut(), text.unchanged())
			require.NoError(t, err)
			if err := p.verify([]byte(c.out)); c.want == "" {
				assert.NoError(t, err)
			} else {
				assert.EqualError(t, err, c.want)
			}
		})
	}
}
