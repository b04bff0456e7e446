package cli

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/kubeadmend/kubeadmend/fn"
	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/rules"
)

// Set by the linker in a release build. Otherwise Go's own record of the build is used.
var version, commit string

// named returns the rules with these names.
func named(names ...string) ([]*rule.Rule, error) {
	selection, err := rules.Default().Only(names...)
	if err != nil {
		return nil, err
	}
	return engine.Rules(selection.Filters()...), nil
}

func rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rules", Short: "List the rules, in the order in which they run", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := named(rules.Names()...)
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, r := range all {
				fmt.Fprintf(table, "%s\t%s\n", r.Name, r.Summary)
			}
			return table.Flush()
		},
	}
}

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use: "explain RULE", Short: "Print a rule's page", ValidArgs: rules.Names(), Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("explain takes one rule; the choices are %s", strings.Join(rules.Names(), ", "))
			}
			name, _, _ := strings.Cut(args[0], "/") // findings print RULE/CODE
			found, err := named(name)
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), found[0].Page)
			return err
		},
	}
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON schema of the config", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(fn.Schema())
			return err
		},
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version and commit", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			release, revision := buildVersion()
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "kubeadmend %s (commit %s)\n", release, revision)
			return err
		},
	}
}

func buildVersion() (release, revision string) {
	release, revision = version, commit
	if info, ok := debug.ReadBuildInfo(); ok {
		release = cmp.Or(release, strings.Trim(info.Main.Version, "()"))
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = cmp.Or(revision, setting.Value)
			}
		}
	}
	return cmp.Or(release, "devel"), cmp.Or(revision, "unknown")
}
