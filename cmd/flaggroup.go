package cmd

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// headingKey is the flag annotation that holds the heading it is listed under.
const headingKey = "heading"

// flagGroup is flags that belong together, in the order of their definition.
type flagGroup []*pflag.Flag

// addFlags adds flags to a command, which its help lists under one heading.
func addFlags(command *cobra.Command, heading string, define func(*pflag.FlagSet)) flagGroup {
	set := command.Flags()
	set.SortFlags = false
	define(set)
	annotation := map[string][]string{headingKey: {heading}}
	var group flagGroup
	set.VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations == nil {
			flag.Annotations = annotation
			group = append(group, flag)
		}
	})
	return group
}

func headingOf(flag *pflag.Flag) string {
	if heading := flag.Annotations[headingKey]; len(heading) > 0 {
		return heading[0]
	}
	return "Other"
}

// words returns the flags that were given, as words of a command line.
func (g flagGroup) words() []string {
	var words []string
	for _, flag := range g {
		list, isRepeatable := flag.Value.(pflag.SliceValue)
		switch {
		case !flag.Changed:
		case isRepeatable:
			for _, value := range list.GetSlice() {
				words = append(words, "--"+flag.Name, value)
			}
		case flag.NoOptDefVal == "":
			words = append(words, "--"+flag.Name, flag.Value.String())
		case flag.Value.String() == flag.NoOptDefVal:
			words = append(words, "--"+flag.Name)
		}
	}
	return words
}
