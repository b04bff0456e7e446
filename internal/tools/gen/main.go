// Gen writes the files that are derived from the config's Go types. Run it with "go generate" in the module's root.
package main

import (
	"log"
	"os"
)

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(name, content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the content of each derived file, by its path.
func generate() (map[string][]byte, error) {
	mend, err := mendSchema()
	if err != nil {
		return nil, err
	}
	schema, err := indented(editorSchema(mend))
	if err != nil {
		return nil, err
	}
	reference, err := withOptionTables("docs/config.md", mend)
	if err != nil {
		return nil, err
	}
	definition, err := functionDefinition(mend)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{"fn/schema.json": schema, "fn/definition.yaml": definition, "docs/config.md": reference}, nil
}
