package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// job is one command to measure.
type job struct {
	argv    []string
	dir     string       // the working directory, or ""
	stdin   string       // a file, or ""
	status  int          // the exit status that shows it did the work
	says    string       // if set, what it must write on standard error
	prepare func() error // before each run, and not timed
}

// cost is the median wall time and peak memory of a job.
type cost struct {
	seconds, megabytes float64
}

func (c cost) String() string { return fmt.Sprintf("%.3f s, %.0f MB", c.seconds, c.megabytes) }

// measure runs the jobs in turn, so that a change in the machine's load meets all of them.
func measure(runs int, jobs ...job) ([]cost, error) {
	seconds, megabytes := make([][]float64, len(jobs)), make([][]float64, len(jobs))
	for range runs {
		for i, job := range jobs {
			one, err := job.run()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", job.argv[0], err)
			}
			seconds[i], megabytes[i] = append(seconds[i], one.seconds), append(megabytes[i], one.megabytes)
		}
	}
	costs := make([]cost, len(jobs))
	for i := range jobs {
		costs[i] = cost{median(seconds[i]), median(megabytes[i])}
	}
	return costs, nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (j job) run() (cost, error) {
	if j.prepare != nil {
		if err := j.prepare(); err != nil {
			return cost{}, err
		}
	}
	command := exec.Command(j.argv[0], j.argv[1:]...)
	command.Dir = j.dir
	if j.stdin != "" {
		input, err := os.Open(j.stdin)
		if err != nil {
			return cost{}, err
		}
		defer input.Close()
		command.Stdin = input
	}
	var stderr strings.Builder
	if j.says != "" {
		command.Stderr = &stderr
	}
	start := time.Now()
	err := command.Run()
	elapsed := time.Since(start)
	if command.ProcessState == nil {
		return cost{}, err
	}
	if status := command.ProcessState.ExitCode(); status != j.status {
		return cost{}, fmt.Errorf("exit status %d, not %d", status, j.status)
	}
	if !strings.Contains(stderr.String(), j.says) {
		return cost{}, fmt.Errorf("it does not say %q, but %.200q", j.says, stderr.String())
	}
	return cost{elapsed.Seconds(), peakMegabytes(command.ProcessState)}, nil
}
