// Noop is the benchmarks' yardstick: a stock framework function that does nothing. Given a folder, it reads that
// with kyaml's package reader instead of standard input.
package main

import (
	"log"
	"os"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"
)

func main() {
	var err error
	if len(os.Args) > 1 {
		err = kio.Pipeline{
			Inputs:  []kio.Reader{kio.LocalPackageReader{PackagePath: os.Args[1]}},
			Outputs: []kio.Writer{kio.ByteWriter{Writer: os.Stdout}},
		}.Execute()
	} else {
		err = framework.Execute(framework.ResourceListProcessorFunc(func(*framework.ResourceList) error { return nil }), nil)
	}
	if err != nil {
		log.Fatal(err)
	}
}
