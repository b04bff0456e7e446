package tree

// Withheld stands for an edit of the node that must not be made. A fix that holds it is reported, with the reason.
func (n *Node) Withheld(reason Reason) Edit {
	return Edit{at: n, readOnly: reason, apply: func(*batch) {}}
}
