package input

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/natefinch/atomic"
)

// writers is how many files are written at once. Each mostly waits for the disk.
const writers = 32

// Write replaces each changed file on disk with its Output. It returns the names of those that it could not, and why.
func (s *Set) Write() (unwritten map[string]bool, err error) {
	errs := make([]error, len(s.Files))
	inOrder(writers, len(s.Files), func(i int) bool {
		if s.Files[i].Changed() {
			errs[i] = s.Files[i].write()
		}
		return true
	})
	unwritten = map[string]bool{}
	for i, file := range s.Files {
		if errs[i] != nil {
			unwritten[file.Name] = true
			errs[i] = fmt.Errorf("%s was not changed, because it could not be written: %s", file.Name, fileError(file.Name, errs[i]).Message)
		}
	}
	return unwritten, errors.Join(errs...)
}

// write is atomic. It keeps the mode and, where it may, the owner. Path has its links resolved, so a link stays a link.
func (f *File) write() error {
	info, err := os.Stat(f.Path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	// A rename would replace a read-only file, so ask whether we may write to it.
	probe, err := os.OpenFile(f.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := probe.Close(); err != nil {
		return err
	}
	if err := atomic.WriteFile(f.Path, bytes.NewReader(f.Output())); err != nil {
		return err
	}
	restoreOwner(f.Path, info)
	_ = os.Chmod(f.Path, info.Mode()) // only for the set-ID bits, which a change of owner clears
	return nil
}
