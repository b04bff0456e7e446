//go:build !unix

package input

import "os"

func restoreOwner(string, os.FileInfo) {}

func closedAndEmpty(*os.File) bool { return false }
