//go:build !unix

package input

import "os"

func restoreOwner(string, os.FileInfo) {}
