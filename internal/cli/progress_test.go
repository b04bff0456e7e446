package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestProgressAppearsLateAndIsErased(t *testing.T) {
	var out strings.Builder
	assert.Nil(t, progressOn(&out), "only a terminal gets it")

	start := time.Unix(0, 0)
	line := &progressLine{w: &out, next: start.Add(progressDelay)}
	for _, call := range []struct{ milliseconds, done int }{{0, 0}, {1900, 1}, {2100, 2}, {2150, 3}, {2400, 5}, {2700, 4}} {
		line.update(start.Add(time.Duration(call.milliseconds)*time.Millisecond), "reading files", call.done, 5)
	}
	assert.Equal(t, eraseLine+"kubeadmend: reading files, 2 of 5"+eraseLine, out.String())
}
