package plan

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// git runs the git program in dir and returns its output. No command that this package runs changes the repository.
func git(dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errNoGit
	}
	if err != nil {
		line, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(line, err.Error()))
	}
	return string(out), nil
}

var errNoGit = errors.New("--base needs the git program on PATH")

// repositoryTop returns the top directory of the working tree that contains dir.
func repositoryTop(dir string) (string, error) {
	out, err := git(dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(strings.TrimSuffix(out, "\n"))
}

// gitRecords runs a git command that ends each record with a zero byte.
func gitRecords(dir string, args ...string) ([]string, error) {
	out, err := git(dir, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// blobReader reads objects through one "git cat-file --batch" process. It is safe for concurrent use.
type blobReader struct {
	mutex    sync.Mutex
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

func newBlobReader(top string) (*blobReader, error) {
	cmd := exec.Command("git", "cat-file", "--batch")
	cmd.Dir = top
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &blobReader{cmd: cmd, requests: requests, answers: bufio.NewReader(answers)}, cmd.Start()
}

func (r *blobReader) read(id string) ([]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if _, err := io.WriteString(r.requests, id+"\n"); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := r.answers.ReadString('\n') // "ID blob SIZE", or "ID missing"
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]))
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %s", strings.TrimSpace(header))
	}
	data := make([]byte, size+1) // a line feed follows the content
	if _, err := io.ReadFull(r.answers, data); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return data[:size], nil
}

func (r *blobReader) close() error { return errors.Join(r.requests.Close(), r.cmd.Wait()) }
