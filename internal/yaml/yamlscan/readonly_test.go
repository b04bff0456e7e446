package yamlscan_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlscan"
)

func TestReadOnly(t *testing.T) {
	for want, texts := range map[string][]string{
		yamlscan.Encrypted: {
			"a: 1\nsops:\n  version: 3.9.0\n",
			"a: ENC[AES256_GCM,data:YQ==,iv:Yg==,tag:Yw==,type:str]\n",
			`{"a": 1, "sops": {"kms": null, "lastmodified": "2025-01-01T00:00:00Z"}}`,
			"data:\n  a.yaml: |\n    a: 1\n    sops:\n      mac: ENC[AES256_GCM,data:YQ==]\n",
		},
		yamlscan.Templated: {
			"#@ load(\"@ytt:data\", \"data\")\n\na: 1\n",
			"#@overlay/match by=overlay.all\na: 1\n",
			"a: #@ data.values.a\n",
			"a:\n# {{- if .Values.dev }}\n- b\n# {{- end }}\n",
			"a:\n- b #{{ end }}\n",
			"a:\n# {% if dev %}\n- b\n",
			"a:\n# %{ if dev ~}\n- b\n",
			"a: |\n  b:\n  #@ if/end dev:\n  - c\n",
			`a: "b:\n#@ if/end dev:\n- c\n"`,
		},
		"": {
			"a: 1 # ask @alice\n",
			"#@TODO\na: 1\n",
			"## template: jinja\na: '{{ if }}' # becomes {{ ds.meta_data.hostname }}\n",
			"a: |\n  #!/bin/sh\n  echo ${#@} ${b#@ }\n",
			"spec:\n  decryption:\n    provider: sops\n  sops: {}\n",
			"a: ENC[x]\n",
		},
	} {
		for _, text := range texts {
			for _, text := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
				assert.Equal(t, want, yamlscan.ReadOnlyText([]byte(text)), text)
				parsed, err := yamledit.Parse([]byte(text))
				require.NoError(t, err)
				assert.Equal(t, want, yamlscan.ReadOnly(parsed.Documents[0]), text)
			}
		}
	}
}
