package probe

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/failure"
	"mcpcall/cmd/internal/present"
	"mcpcall/cmd/internal/render"
	"mcpcall/session"
)

// opensWithHandshake reports whether it is the target's agent that rules out the current revision.
func opensWithHandshake(target connect.Target, options connect.Options) bool {
	return target.As != nil && !target.As.Discovers && !options.IsProtocolForced()
}

// adviseAsAgent adds to a failure what the target's agent has to do with it.
func adviseAsAgent(err error, target connect.Target, options connect.Options) error {
	if err == nil || target.As == nil {
		return err
	}
	explained := failure.Explain(err)
	_, isRevision := errors.AsType[*session.RevisionError](err)
	_, isHandshake := errors.AsType[*session.HandshakeError](err)
	if (isRevision || isHandshake) && opensWithHandshake(target, options) {
		explained.Hints = []string{target.As.Client.Name + " opens with initialize in " + target.As.Revision +
			", and does not speak " + session.CurrentRevision + "; leave --as out to see what the server speaks"}
		return explained
	}
	hint := namedVariablesHint(target, strings.Join(explained.Stderr, "\n")+"\n"+explained.Message)
	if count := len(target.Withheld()); hint == "" && count > 0 && explained.Kind == failure.Exited {
		hint = target.As.Client.Name + " does not pass on " + render.Count(count, "variable") + " of yours; " +
			"if the server starts without --as, set the one that it needs in its config's env, or with --env"
	}
	return explained.WithHint(hint)
}

// namedVariablesHint names the withheld variables that a server's complaint mentions, or is "".
func namedVariablesHint(target connect.Target, complaint string) string {
	withheld := target.Withheld()
	isGap := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	var named []string
	for word := range strings.FieldsFuncSeq(render.WithoutColor(complaint), isGap) {
		if _, isWithheld := slices.BinarySearch(withheld, word); isWithheld && !slices.Contains(named, word) {
			named = append(named, word)
		}
	}
	if len(named) == 0 {
		return ""
	}
	return "you have " + present.FirstFew(named) + " set, which " + target.As.Client.Name +
		" does not pass on; give it in the env of the server's config"
}
