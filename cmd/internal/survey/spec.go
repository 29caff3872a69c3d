package survey

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mcpcall/cmd/internal/connect"
	"mcpcall/cmd/internal/diagnosis"
	"mcpcall/cmd/internal/spec"
)

// watch starts an attempt, and returns how its connection reports to the visit.
func (v *Visit) watch(checksSpec bool) connect.Watch {
	watch := connect.Watch{Tag: v.Name, OnWarning: v.onWarning}
	if checksSpec {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.warned = map[connect.Topic]int{}
		v.checker = &spec.Checker{Stdio: !v.target.IsRemote()}
		watch.OnMessage = v.checker.Trace
	}
	return watch
}

// AddOutputFault warns that a result of the tool breaks its outputSchema.
func (v *Visit) AddOutputFault(tool, message string) {
	v.addWarning(connect.Warning{Topic: outputTopic(tool), Message: message, Fault: true})
}

func outputTopic(tool string) connect.Topic { return connect.Topic("output of " + tool) }

// SpecFindings returns where the server's messages depart from the specification, less
// what the visit's warnings say already. It is for a finished visit.
func (v *Visit) SpecFindings() []diagnosis.Finding {
	if v.checker == nil {
		return nil
	}
	return slices.DeleteFunc(v.checker.Findings(), func(finding diagnosis.Finding) bool {
		_, isSaid := v.warned[TopicOf(finding)]
		return isSaid
	})
}

// TopicOf returns the topic of the warning that would say the same as a finding, or "".
func TopicOf(finding diagnosis.Finding) connect.Topic {
	isAt := func(patterns ...string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, finding.Path)
			return matches
		})
	}
	isResultOf := func(method string) bool {
		return isAt("/result") && strings.HasPrefix(finding.Message, "the result of "+method+" ")
	}
	switch {
	case finding.Severity != diagnosis.Error:
		return ""
	case isAt("/jsonrpc"):
		return "label"
	case isAt("/method"):
		return "request"
	case isAt("/result/protocolVersion"):
		return "revision"
	case isAt("/result/content"), isResultOf("tools/call"):
		return "content"
	case isAt("/result/structuredContent"):
		return outputTopic(finding.Tool)
	}
	for _, list := range []struct{ name, key, method string }{
		{"tools", "name", "tools/list"},
		{"prompts", "name", "prompts/list"},
		{"resources", "uri", "resources/list"},
		{"resourceTemplates", "uriTemplate", "resources/templates/list"},
	} {
		at := "/result/" + list.name
		switch {
		case isAt(at), isResultOf(list.method):
			return connect.Topic("null " + list.name)
		case isAt(at+"/*", at+"/*/"+list.key):
			return connect.Topic("nameless " + list.name)
		}
	}
	return ""
}

// countNoise adds to the warning that shows the first line of noise how many there were.
func (v *Visit) countNoise() {
	i, isWarned := v.warned[connect.TopicNoise]
	if isWarned && v.checker.Stdio && v.checker.Noise() > 1 {
		v.Warnings[i] += fmt.Sprintf(" (the first of %d lines)", v.checker.Noise())
	}
}
