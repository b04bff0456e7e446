package tree

// Withheld returns a no-op that represents an edit which must not be made. A fix that contains it is not applied, and
// is reported with the reason.
func (n *Node) Withheld(reason Reason) Edit {
	return Edit{at: n, readOnly: reason, apply: func(*batch) {}}
}
