//go:build unix

package input

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// restoreOwner matters when root, as in a container, fixes a user's file. Others may not give files away, and need not.
func restoreOwner(path string, original os.FileInfo) {
	if stat, ok := original.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(path, int(stat.Uid), int(stat.Gid))
	}
}

// closedAndEmpty reports whether a pipe has ended without data, as the standard input of many CI jobs has.
func closedAndEmpty(pipe *os.File) bool {
	state := []unix.PollFd{{Fd: int32(pipe.Fd()), Events: unix.POLLIN}}
	_, err := unix.Poll(state, 0)
	return err == nil && state[0].Revents == unix.POLLHUP
}
