package cli

import (
	"github.com/spf13/cobra"

	"github.com/kubeadmend/kubeadmend/internal/clusterapi/openapi"
)

func openapiCommand() *cobra.Command {
	return &cobra.Command{
		Use: "openapi", Short: "Print a schema under which kustomize merges Cluster API v1beta2 argument lists", Args: cobra.NoArgs,
		Example: `  kubeadmend openapi > openapi.json    # and in kustomization.yaml: openapi: {path: openapi.json}`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			text, err := openapi.Schema()
			if err == nil {
				_, err = cmd.OutOrStdout().Write(text)
			}
			return err
		},
	}
}
