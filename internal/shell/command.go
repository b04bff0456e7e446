package shell

import (
	"path"
	"slices"
	"strings"
)

// Command is a simple command. So that no word is missed, a Command also represents a "[[ ]]" test (with "[[" as its
// first word), the head of a for loop (as an assignment), the head of a case statement, and the redirections of a
// compound command.
type Command struct {
	Span
	Words     []*Word
	Assigns   []Assign
	Redirects []Redirect
	// Piped is the command whose output this one reads. If this Command represents the redirections of a compound
	// command, Body contains the commands inside it.
	Piped *Command
	Body  []*Command
	// Script is the word or heredoc that the command runs as a script. Read returns that script's commands right after
	// this one.
	Script *Word

	// Guard is the innermost conditional branch that contains the command, or nil.
	Guard *Guard
	// Condition is set if the command's exit status decides what runs next, and Negated if that status is inverted.
	Condition, Negated bool
	// Handled is set if the script handles the command's failure with ||, ! or an if. && does not count.
	Handled bool
	// Captured is set if a pipe or a substitution takes its output.
	Captured bool
	// Tolerated is set if the outermost script continues, and may succeed, after the command fails.
	Tolerated bool
	// Statement is the largest statement that consists only of this command and the commands piped into it.
	Statement *Statement

	wrapping int // how many of Words come before the program
	standard [Feeds + 1]*Word
}

// Assign gives a variable a value, or several in an array or a loop.
type Assign struct {
	Name   string
	Values []*Word
}

// Direction is what a redirection does with its word.
type Direction int

// The directions.
const (
	Reads   Direction = iota // read from the file
	Writes                   // overwrite the file
	Appends                  // append to the file
	Feeds                    // the word itself is the input: a heredoc or a here-string
)

// Redirect is a redirection, other than one that duplicates a file descriptor.
type Redirect struct {
	Direction Direction
	Word      *Word
}

// Guard is a conditional branch: a branch of an if, a loop or a case, the right side of && or ||, or everything after a
// conditional exit. Its spans are ranges of indices into the script's commands.
type Guard struct {
	Outer *Guard
	// OnSuccess is true if the branch runs when the Condition succeeds, and false if it runs when the Condition fails.
	Condition Span
	OnSuccess bool
	// Branch covers this branch. Whole covers the entire statement, with its condition and its other branches.
	Branch Span
	Whole  *Span
}

// Excludes reports whether the two are branches of one statement that never both run.
func (g *Guard) Excludes(other *Guard) bool {
	return g.Whole == other.Whole && (g.Branch.End <= other.Branch.Start || other.Branch.End <= g.Branch.Start) ||
		g.Condition == other.Condition && g.Outer == other.Outer && g.Whole.Start == other.Whole.Start && g.OnSuccess != other.OnSuccess
}

// wrappers maps each program that runs its arguments as a command to those of its own options that take a value.
var wrappers = map[string][]string{
	"sudo": {"-u", "-g"}, "env": {"-u", "-C"}, "exec": {"-a"}, "command": nil, "nohup": nil, "nice": {"-n"}, "timeout": {"-s", "-k"},
}

// Args returns the program and its arguments, without wrappers such as sudo and env.
func (c *Command) Args() []*Word { return c.Words[c.wrapping:] }

func unwrap(words []*Word) []*Word {
	for len(words) > 0 {
		name := path.Base(words[0].Text)
		options, wraps := wrappers[name]
		if !wraps {
			break
		}
		for words = words[1:]; len(words) > 0 && (strings.HasPrefix(words[0].Text, "-") || isAssignment(words[0].Text)); words = words[1:] {
			if len(words) > 1 && slices.Contains(options, words[0].Text) {
				words = words[1:]
			}
		}
		if name == "timeout" && len(words) > 0 {
			words = words[1:]
		}
	}
	return words
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && !strings.ContainsAny(name, "/ ")
}

// Program returns the name of what the command runs, without its directory, or "".
func (c *Command) Program() string {
	if args := c.Args(); len(args) > 0 {
		return path.Base(args[0].Text)
	}
	return ""
}

// Redirected returns the word of the last redirection of standard input or output in that direction, or nil.
func (c *Command) Redirected(direction Direction) *Word { return c.standard[direction] }

// Texts returns the Text of each word.
func Texts(words []*Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return texts
}
