// Gen writes the files that are derived from the config's Go types. Run it with "go generate" in the module's root.
package main

import (
	"log"
	"maps"
	"os"
	"slices"
)

// The list of rules is compiled into this program, so a first run with the argument "rules" brings that up to date.
func main() {
	step := generate
	if slices.Contains(os.Args, "rules") {
		step = generateSlots
	}
	files, err := step()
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
	reference, err := withTables("docs/config.md", optionTables(mend))
	if err != nil {
		return nil, err
	}
	index, err := withTables("docs/rules.md", ruleTable())
	if err != nil {
		return nil, err
	}
	definition, err := functionDefinition(mend)
	if err != nil {
		return nil, err
	}
	files, err := generateSlots()
	maps.Copy(files, map[string][]byte{"fn/schema.json": schema, "fn/definition.yaml": definition, "docs/config.md": reference, "docs/rules.md": index})
	return files, err
}
