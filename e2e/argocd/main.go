// Command argocd-parts runs two parts of Argo CD without a cluster or a Git server, for the tests in e2e/hosts.
// It is a module of its own because Argo CD pins other versions of the Kubernetes libraries than Cluster API does.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	cmpserver "github.com/argoproj/argo-cd/v3/cmd/argocd-cmp-server/commands"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/reposerver/apiclient"
	"github.com/argoproj/argo-cd/v3/reposerver/repository"
	"github.com/argoproj/argo-cd/v3/util/git"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"
)

func main() {
	root := &cobra.Command{Use: "argocd-parts", SilenceUsage: true}
	root.AddCommand(cmpserver.NewCommand(), generateCommand())
	if root.Execute() != nil {
		os.Exit(1)
	}
}

func generateCommand() *cobra.Command {
	var options v1alpha1.KustomizeOptions
	command := &cobra.Command{
		Use:   "generate APPLICATION REPOSITORY",
		Short: "Print the manifests that the repo server generates for an Application file, from a checkout of its repository",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := os.ReadFile(args[0])
			if err != nil {
				return err
			}
			var app v1alpha1.Application
			if err := yaml.UnmarshalStrict(text, &app); err != nil {
				return err
			}
			source, checkout := app.Spec.GetSource(), args[1]
			request := &apiclient.ManifestRequest{
				Repo: &v1alpha1.Repository{}, AppName: app.Name, Namespace: app.Spec.Destination.Namespace,
				ApplicationSource: &source, KustomizeOptions: &options,
			}
			response, err := repository.GenerateManifests(cmd.Context(), filepath.Join(checkout, source.Path), checkout, "HEAD",
				request, false, git.NoopCredsStore{}, resource.MustParse("10M"), nil)
			if err != nil {
				return err
			}
			for _, manifest := range response.Manifests {
				fmt.Println(manifest)
			}
			return nil
		},
	}
	command.Flags().StringVar(&options.BuildOptions, "build-options", "", "the value of kustomize.buildOptions in argocd-cm")
	return command
}
