package cli

import "github.com/spf13/cobra"

func renderCommand() *cobra.Command { return &cobra.Command{Use: "render", Hidden: true} }
