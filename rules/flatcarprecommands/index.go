package flatcarprecommands

import (
	"path"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// index contains every mention of a path in a spec.
type index struct {
	paths    map[string][]*mention
	patterns map[string][]*mention // by the directory that they start with
	suffixes map[string][]*mention // by their last element
	folders  map[string]*mention   // the first mention that may use the path as a directory
	names    map[string]bool       // every word of every command
}

func (s *spec) mentions() *index {
	if s.index != nil {
		return s.index
	}
	s.index = &index{map[string][]*mention{}, map[string][]*mention{}, map[string][]*mention{}, map[string]*mention{}, map[string]bool{}}
	for _, st := range s.steps {
		s.index.add(st.mentions)
		for _, word := range st.Words {
			s.index.names[word.Text] = true
		}
	}
	for _, script := range s.unread {
		script.readOnlyReason = "a script that names it does not parse"
		s.index.add(mentionsIn(script))
	}
	for _, entry := range s.target.Bootstrap.Files {
		s.read[entry.Node.Get("path").Raw()] = true
		if content := contentOf(entry); content != nil && !s.read[content.nodes[0].Raw()] {
			s.read[content.nodes[0].Raw()] = true
			s.index.add(mentionsIn(content))
		}
	}
	s.addStrings(s.target.Bootstrap.Spec)
	return s.index
}

// addStrings adds the mentions in the rest of the spec, such as a flag, a mount, or a unit in additionalConfig.
func (s *spec) addStrings(node *tree.Node) {
	if strings.Contains(node.Text(), "/") && !s.read[node.Raw()] {
		s.index.add(mentionsIn(sourceOf(node)))
	}
	for _, child := range append(node.Entries(), node.Items()...) {
		s.addStrings(child)
	}
}

func (x *index) add(mentions []*mention) {
	for _, m := range mentions {
		switch {
		case m.pattern != "":
			folder := path.Dir(m.pattern)
			if known := x.patterns[folder]; len(known) < patternsKept {
				x.patterns[folder] = append(known, m)
			} else {
				anything := *m
				anything.pattern = folder + "/*"
				known[patternsKept-1] = &anything
			}
		case m.suffix != "":
			if name := path.Base(m.suffix); m.step != nil && m.use != printed && len(x.suffixes[name]) < patternsKept {
				x.suffixes[name] = append(x.suffixes[name], m)
			}
		default:
			x.paths[m.path] = append(x.paths[m.path], m)
			if m.use != made && m.use != tested && m.use != printed && x.folders[m.path] == nil {
				x.folders[m.path] = m
			}
		}
	}
}

const (
	patternsKept = 16   // per directory, to bound the matching work for each file
	maxPath      = 4096 // the longest path that Linux opens
)

// completes reports whether a path suffix follows a variable, and a command assigns the rest of name to that variable.
func (x *index) completes(end *mention, name string) bool {
	folder := x.folders[strings.TrimSuffix(name, end.suffix)]
	return folder != nil && folder.use == assigned &&
		(end.word.Text == "$"+folder.variable+end.suffix || end.word.Text == "${"+folder.variable+"}"+end.suffix)
}

// indirect returns a mention that may refer to the file without its full path: by its directory, a glob, or the end of
// its path. It returns nil if there is none. sure is set if a command almost certainly refers to the file.
func (x *index) indirect(name string) (m *mention, sure bool) {
	if len(name) > maxPath {
		return nil, false
	}
	base := path.Base(name)
	for _, m := range x.suffixes[base] {
		if strings.HasSuffix(name, path.Clean("/"+m.suffix)) || strings.HasSuffix(m.suffix, name) {
			return m, x.completes(m, name)
		}
	}
	for below, folder := name, ""; strings.LastIndexByte(below, '/') > 0; below = folder {
		folder = below[:strings.LastIndexByte(below, '/')]
		for _, m := range x.patterns[folder] {
			if matches, _ := path.Match(m.pattern, below); matches {
				return m, m.step != nil && !m.word.Expands && below == name
			}
		}
		if whole := x.folders[folder]; whole != nil && (folder != "/run" || x.names[base]) {
			return whole, whole.step != nil && x.names[base]
		}
	}
	return nil, false
}
