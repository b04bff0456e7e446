package clusterclass

import (
	"strings"
	"testing"
	"testing/synctest"
	"text/template"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func templateData() map[string]any {
	return map[string]any{
		"text": "abc", "count": 1e6, "on": true, "names": []any{"b", "a"}, "shell": "echo $HOME",
		"login":   map[string]any{"id": "web", "ports": []any{80.0}, "secret": "${SECRET}"},
		"unknown": Unknown, "version": "${KUBERNETES_VERSION}",
	}
}

func TestKnownValuesGiveWhatTheStandardLibraryGives(t *testing.T) {
	for _, text := range []string{
		`{{ .text }} {{ .count }} {{ .names }} {{ .missing }} {{ .missing.deeper }} {{ $.login.id }}`,
		`{{ eq .count 1 }}`, `{{ upper .missing }}`, `{{ index .missing 0 }}`, `{{ .text.field }}`, `{{ fail "no" }}`,
		`{{ .missing | default "x" | upper | quote }} {{ .shell | b64enc }} {{ or .missing .text }} {{ and .missing (fail "no") }}`,
		`{{ range $i, $name := sortAlpha .names }}{{ if eq $i 1 }}{{ break }}{{ end }}{{ $name }}{{ else }}none{{ end }}`,
		`{{ with .login }}{{ .id }}{{ else }}none{{ end }} {{ if .login }}set{{ end }} {{ hasKey . "text" }} {{ hasKey . "missing" }}`,
		`{{ index . "login" "ports" 0 }} {{ dig "login" "id" "none" . }} {{ dig "a" "b" "none" . }} {{ omit .login "secret" | toJson }}`,
		`{{ $v := semver "1.2.3" }}{{ $v.Minor }} {{ $v.Compare (semver "2.0.0") }} {{ (semver "3.0.0").IncMajor }}`,
		`{{ $d := dict "a" 1 }}{{ $_ := set $d "b" 2 }}{{ merge $d (dict "c" 3) | toJson }}`,
		`{{ define "x" }}<{{ . }}>{{ end }}{{ template "x" .text }}{{ block "y" 1 }}{{ . }}{{ end }}`,
		`{{ printf "%03d %5s" 7 .text }} {{ seq 3 }} {{ seq 2 2 6 }} {{ until 2 }} {{ repeat 2 .text | indent 2 }} {{ range 2 }}x{{ end }}`,
	} {
		var want strings.Builder
		wantErr := template.Must(template.New("").Funcs(hermeticFunctions()).Parse(text)).Execute(&want, templateData())
		got, err := new(templateCache).execute(text, templateData())
		if wantErr == nil {
			require.NoError(t, err, text)
			assert.Equal(t, want.String(), got, text)
			continue
		}
		require.Error(t, err, text)
		assert.Contains(t, wantErr.Error(), strings.TrimPrefix(err.Error(), "in its line 1, "))
	}
}

func TestWhatDependsOnAnUnknownValueIsUnknown(t *testing.T) {
	const whole = ""
	for text, want := range map[string]string{
		`{name: a, value: {{ .unknown }}}`:                        `{"name": "a","value": "${unknown}",}`,
		`v: {{ .version | quote }}`:                               `{"v": "${KUBERNETES_VERSION}",}`,
		`v: {{ trimPrefix "v" .version }}-{{ upper .text }}`:      `{"v": "${unknown}-ABC",}`,
		`[{{ .unknown.a.b }}, {{ dig "unknown" "a" "none" . }}]`:  `["${unknown}","${unknown}",]`,
		`{{ $x := eq .unknown "a" }}[{{ $x }}, {{ .login.id }}]`:  `["${unknown}","web",]`,
		`{{ index . "unknown" 0 }}`:                               `"${unknown}"`,
		`{{ hasKey . "unknown" }}`:                                `"${unknown}"`,
		`{{ toJson .login | sha256sum }}`:                         `"${unknown}"`,
		`{{ eq .text "${NAME}" }}`:                                `"${unknown}"`,
		`{{ if and .missing .unknown }}a{{ else }}b{{ end }}`:     `"b"`,
		`[{{ randInt 1 9 }}, {{ genPrivateKey "rsa" }}, {{ 1 }}]`: `["${unknown}","${unknown}",1,]`,
		`{{ printf "%p" .names }}`:                                `"${unknown}"`,
		`{{ keys .login | join "," }}`:                            `"id,ports,secret"`,
		`{{ if .unknown }}a{{ end }}`:                             whole,
		`{{ range .unknown }}a{{ end }}`:                          whole,
		`{{ if not .unknown.a }}a{{ end }}`:                       whole,
		`{{ semverCompare ">1.30" .version }}`:                    whole,
		`{{ repeat .unknown "a" }}`:                               whole,
		`{{ $_ := set .login "a" (len .unknown) }}a`:              whole,
		`{{ if ${ENABLED} }}a{{ end }}`:                           whole,
		"a: |\n  b\n{{ .unknown | sha1sum | indent 2 }}\nc: d":    whole,
	} {
		got, err := new(templateCache).evaluate(text, templateData())
		if want == whole {
			require.ErrorIs(t, err, errUnknown, text)
		} else {
			require.NoError(t, err, text)
			assert.Equal(t, want, string(compact(nil, madeAt(got, nil))), text)
		}
	}
}

func TestATemplateCannotReachTheEnvironment(t *testing.T) {
	for _, function := range []string{"env", "expandenv", "getHostByName", "now", "uuidv4", "_result"} {
		_, err := new(templateCache).execute(`{{ `+function+` "a" }}`, nil)
		require.ErrorContains(t, err, "not defined", function)
	}
}

func TestATemplatePastALimitIsStopped(t *testing.T) {
	const big = `{{ $s := repeat 500000 "a" }}`
	for text, want := range map[string]error{
		strings.Repeat("a", maxTemplateBytes+1):                                      errTooLong,
		`{{ range 1000000000 }}{{ end }}`:                                            errTooBusy,
		`{{ range 9999 }}{{ range 9999 }}{{ continue }}{{ end }}{{ end }}`:           errTooBusy,
		`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`:              errTooBusy,
		`{{ range 100000 }}` + strings.Repeat("a", 1000) + `{{ end }}`:               errTooLarge,
		`{{ $s := "a" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`:               errTooLarge,
		`{{ $l := list 1 }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ $l }}`:     errTooLarge,
		`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`:                          errTooLarge,
		`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ deepCopy $d }}`:                 errTooLarge,
		`{{ until 2000000000 }}`:                                                     errTooLarge,
		`{{ untilStep 0 9223372036854775807 9223372036854775806 }}`:                  errTooLarge,
		`{{ seq 2000000000 }}`:                                                       errTooLarge,
		`{{ seq 1 2 2000000000 }}`:                                                   errTooLarge,
		`{{ repeat 2000000000 "ab" }}`:                                               errTooLarge,
		`{{ nindent 2000000000 "a" }}`:                                               errTooLarge,
		`{{ printf "%999999d" (until 9999) }}`:                                       errTooLarge,
		big + `{{ printf (repeat 9999 "%[1]s") $s }}`:                                errTooLarge,
		big + `{{ replace "a" $s $s }}`:                                              errTooLarge,
		big + `{{ join $s (until 9999) }}`:                                           errTooLarge,
		big + `{{ wrapWith 1 $s $s }}`:                                               errTooLarge,
		big + `{{ regexReplaceAll "" $s $s }}`:                                       errTooBusy,
		big + `{{ regexMatch "(a?){900}b" $s }}`:                                     errTooBusy,
		big + `{{ range 9999 }}{{ $_ := sha512sum $s }}{{ end }}`:                    errTooBusy,
		`{{ uniq (until 50000) }}`:                                                   errTooBusy,
		`- &a {{ repeat 500000 "a" }}` + "\n" + `{{ repeat 9999 "- *a\n" }}`:         errTooLarge,
		`{{ repeat 5000 "[" }}{{ repeat 5000 "]" }}`:                                 errTooLarge,
		`{{ $c := dict }}{{ $a := dict "x" $c }}{{ merge $c $a $a | toJson | len }}`: nil,
	} {
		synctest.Test(t, func(t *testing.T) { // its clock stands still, however slow the machine is
			_, err := new(templateCache).evaluate(text, templateData())
			assert.Equal(t, want, err, "%.100s", text)
		})
	}
}

type slowValue struct{}

func (slowValue) String() string {
	time.Sleep(2 * maxDuration)
	return "a"
}

func TestATemplateThatTakesTooLongIsAbandoned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := new(templateCache).execute(`{{ .a }}`, map[string]any{"a": slowValue{}})
		assert.Equal(t, errTooSlow, err)
		assert.Equal(t, maxDuration, time.Since(start))
		time.Sleep(time.Hour) // for the abandoned goroutine
	})
}

func TestTemplatesShareALimit(t *testing.T) {
	cache := &templateCache{}
	var err error
	for i := 0; err == nil && i < 10; i++ {
		_, err = cache.execute(`{{ range 19 }}{{ $_ := repeat 1000000 "a" }}{{ end }}`, nil)
	}
	assert.Equal(t, errAllBusy, err)
}
