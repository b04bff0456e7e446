package input

import (
	"io"
	"os"
	"slices"
)

// pipedButUnread reports whether standard input is a pipe or a file that none of the paths names, as /dev/stdin does.
// It never reads from it or waits for it.
func pipedButUnread(stdin io.Reader, paths []string) bool {
	file, ok := stdin.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	if err != nil {
		return false
	}
	piped := info.Mode()&os.ModeNamedPipe != 0 && !closedAndEmpty(file) || info.Mode().IsRegular() && info.Size() > 0
	return piped && !slices.ContainsFunc(paths, func(path string) bool {
		named, err := os.Stat(path)
		return err == nil && os.SameFile(info, named)
	})
}
