package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/kubeadmend/kubeadmend/internal/clusterapi/adopt"
	"github.com/kubeadmend/kubeadmend/internal/input"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

func adoptCommand() *cobra.Command {
	var manager string
	cmd := &cobra.Command{
		Use:   "adopt --manager NAME [FILE|-]",
		Short: "Print the JSON patch that makes one manager the owner of a live object's arguments",
		Long: `adopt resolves "name must be unique" on a manifest that holds no duplicate. It reads live Cluster API objects, by
default from standard input, and prints a JSON patch for each that needs one, on a line of its own. Standard error
says who owns the arguments, and gives the kubectl command. adopt itself never talks to a cluster.`,
		Example: `  kubectl get kubeadmcontrolplane prod -o yaml --show-managed-fields |
    kubeadmend adopt --manager kustomize-controller > adopt.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if manager == "" {
				return errors.New("adopt needs --manager: kubectl for kubectl apply --server-side, kustomize-controller for Flux")
			}
			return runAdopt(cmd, manager, paths)
		},
	}
	cmd.Flags().StringVar(&manager, "manager", "", "the field manager that is to own the arguments, by `name`")
	complete(cmd, "manager", []string{"kubectl", "kustomize-controller"})
	return cmd
}

func runAdopt(cmd *cobra.Command, manager string, paths []string) error {
	var file *input.File
	var err error
	if len(paths) == 0 || paths[0] == "-" {
		file, err = input.Read(stdinName, cmd.InOrStdin())
	} else {
		file, err = input.ReadFile(paths[0])
	}
	if err != nil {
		return err
	}
	text, err := yamledit.Parse(file.Data)
	if err != nil {
		return input.Explain(file.Name, 1, err)
	}
	result, err := adopt.Plan(text.Documents, manager)
	if mistake := (*adopt.Error)(nil); errors.As(err, &mistake) {
		return &input.Error{File: file.Name, Line: mistake.Line, Message: mistake.Message}
	}
	if err != nil {
		return err
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), result.Patches); err != nil {
		return err
	}
	_, err = io.WriteString(cmd.ErrOrStderr(), result.Explanation)
	return err
}
