package flatcarprecommands

import (
	"cmp"
	"fmt"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// move is the plan to move a file that commands use out of /run.
type move struct {
	*file
	finding rule.Finding
}

// planMoves finds the moves, and marks the files that are immovable.
func (s *spec) planMoves() []move {
	var moves []move
	wanted := map[string]int{}
	for _, f := range s.hidden {
		wanted[destination(f.name)]++
	}
	for _, f := range s.hidden {
		if finding, found := s.planMove(f, wanted[destination(f.name)] > 1); found {
			moves = append(moves, move{f, finding})
		}
	}
	return moves
}

// reportMoves reports the moves. It runs after the commands to remove are known, because those need no edit.
func (s *spec) reportMoves(moves []move) {
	for _, m := range moves {
		if m.finding.Fix != nil {
			m.finding.Fix.Edits, _ = moveEdits(m.file, s.mentions().paths[m.name], destination(m.name))
		}
		s.pass.Report(m.finding)
	}
}

// needs reports whether the mention is in a command that runs and needs the file to exist.
func (m *mention) needs() bool {
	return m != nil && m.step != nil && !m.step.unreachable && m.use != printed && m.use != made
}

// usage reports whether commands use the file that the spec provides, and whether the bootstrap fails without it.
func usage(mentions []*mention) (used, fatal bool) {
	for _, m := range mentions {
		switch {
		case !m.needs():
		case m.use == written && !used && m.step.Guard == nil:
			return false, false
		default:
			used, fatal = true, fatal || !m.step.tolerated && m.use != quoted
		}
	}
	return used, fatal
}

func (s *spec) planMove(f *file, sharedDestination bool) (finding rule.Finding, found bool) {
	x := s.mentions()
	used, fatal := usage(x.paths[f.name])
	indirect, sure := x.indirect(f.name)
	if !used && !indirect.needs() {
		return finding, false
	}
	fatal = fatal || indirect.needs() && sure && !indirect.step.tolerated
	to := destination(f.name)
	finding = rule.Finding{
		Code: "hidden-file", Severity: rule.ErrorIf(fatal), At: f.Node.Get("path"),
		Message: fmt.Sprintf("Ignition writes %s before a tmpfs is mounted over /run, so the commands do not find it", args.Quote(f.Path)),
	}
	if fatal {
		finding.Message += " and the bootstrap script stops."
	} else {
		finding.Message += ". The node may boot without it."
	}

	edits, obstacle := moveEdits(f, x.paths[f.name], to)
	switch {
	case s.files[to] != nil || x.paths[to] != nil || sharedDestination:
		obstacle = args.Quote(to) + " is already in use"
	case f.repeated:
		obstacle = "two entries have this path"
	case indirect != nil:
		obstacle = "something may refer to it by its folder, a pattern or a variable"
	}
	if obstacle != "" {
		finding.Message += fmt.Sprintf(" It cannot be moved for you, since %s. Move it to /etc or /opt, and update every reference to it.", obstacle)
	} else {
		finding.Fix = newFix(!fatal, fmt.Sprintf("move it to %s, and update every reference to it", args.Quote(to)))
	}
	f.immovable = obstacle != "" || tree.ReadOnly(edits) != ""
	s.readsImmovableIndirectly = s.readsImmovableIndirectly || indirect != nil
	return finding, true
}

func moveEdits(f *file, mentions []*mention, to string) (edits []tree.Edit, obstacle string) {
	edits = []tree.Edit{f.Node.Get("path").Set(to)}
	for _, m := range mentions {
		if m.step != nil && m.step.removed {
			continue
		}
		edit, why := m.replace(to)
		if m.step != nil && m.step.guarded {
			why = "a test for cloud-init's files guards a command that names it"
		}
		edits, obstacle = append(edits, edit), cmp.Or(obstacle, why, m.copyObstacle(to))
	}
	return edits, obstacle
}
