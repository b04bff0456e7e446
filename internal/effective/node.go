package effective

// Node is what one node gets.
type Node struct{}
