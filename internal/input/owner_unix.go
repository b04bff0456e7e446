//go:build unix

package input

import (
	"os"
	"syscall"
)

// restoreOwner matters when root, as in a container, fixes a user's file. Others may not give files away, and need not.
func restoreOwner(path string, original os.FileInfo) {
	if stat, ok := original.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(path, int(stat.Uid), int(stat.Gid))
	}
}
