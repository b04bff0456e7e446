package cli

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"

	"github.com/kubeadmend/kubeadmend/fn"
	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/input"
	"github.com/kubeadmend/kubeadmend/internal/redact"
	"github.com/kubeadmend/kubeadmend/internal/report"
)

// runFunction is the command without arguments: the KRM function, or "fix -" for a plain stream.
func runFunction(cmd *cobra.Command, options *options) error {
	r, err := start(cmd, options, []string{"-"})
	if err != nil {
		return err
	}
	given, isList, err := r.stream.AsResourceList()
	switch {
	case err != nil:
		return r.refuse(err)
	case !isList:
		return r.fixStream()
	}
	if r.config, err = parseConfig(r.stream.Name, given); err == nil {
		r.config, err = options.config(cmd, r.config)
	}
	if err != nil {
		results := framework.Results{{Severity: framework.Error, Message: redact.Text(err.Error())}}
		failed := r.stream.PrintList(cmd.OutOrStdout(), slices.Values(results))
		if failed == nil && underKpt(r.stream) {
			return errReported
		}
		return errors.Join(err, failed)
	}
	if r.report, err = r.process(); err != nil {
		return r.refuse(err)
	}
	if err := r.stream.PrintList(cmd.OutOrStdout(), r.report.KRM()); err != nil {
		return err
	}
	if !underKpt(r.stream) {
		if err := writeFunctionLog(cmd.ErrOrStderr(), &r.report); err != nil {
			return err
		}
	}
	if r.report.Failed && !options.exitZero {
		return errFindings
	}
	return nil
}

// process runs the processor that other programs use as a library on the ResourceList.
func (r *run) process() (engine.Report, error) {
	processor := fn.Processor{Config: &r.config}
	found, err := r.set.ProcessList(func(list *framework.ResourceList) (engine.Report, error) { return engine.Watch(processor, list) })
	if errors.Is(err, input.ErrBatchTooLarge) {
		return processor.Run(r.set)
	}
	return found, err
}

// refuse writes the input back as it came, so that a pipe or an editor loses nothing, and returns the reason.
func (r *run) refuse(reason error) error {
	_, err := r.cmd.OutOrStdout().Write(r.stream.Data)
	return errors.Join(reason, err)
}

// underKpt reports whether the host is kpt, which prints results and would print stderr again. Only kpt sends this annotation.
func underKpt(list *input.File) bool {
	return bytes.Contains(list.Data, []byte(kioutil.SeqIndentAnnotation))
}

// writeFunctionLog writes the findings for a person, since kustomize shows no results. With none, it writes nothing.
func writeFunctionLog(stderr io.Writer, found *engine.Report) error {
	out := bufio.NewWriter(stderr) // Flush reports its first error
	for part := range slices.Chunk(found.Results, 1000) {
		_, _ = out.WriteString(report.Lines(&engine.Report{Results: part}))
	}
	_, _ = out.WriteString(report.Notes(found))
	if len(found.Results)+found.OptedOut > 0 {
		_, _ = out.WriteString("kubeadmend: " + report.Summary(found) + "\n")
	}
	return out.Flush()
}
