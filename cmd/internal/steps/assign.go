package steps

import (
	"fmt"
	"slices"
	"strings"

	"mcpcall/cmd/internal/lookup"
	"mcpcall/cmd/internal/textfile"
)

// Assign returns the steps of a file by the name of their server.
func Assign(all []Step, file string, servers lookup.Selection) (map[string][]Step, error) {
	enabled := servers.Enabled()
	named := servers.Filter.Named
	if !servers.IsWholeProject() && len(named) < 2 {
		own, err := forServer(all, file, strings.Join(named, ""))
		if err == nil && len(own) == 0 {
			err = noStepsError(file, named[0])
		}
		return map[string][]Step{enabled[0].Name: own}, err
	}
	assigned := map[string][]Step{}
	for _, step := range all {
		fail := func(cause string) error {
			const fix = `say which with "server":"NAME"; mcpcall servers lists them`
			return &textfile.Error{File: file, Line: step.Line, Cause: cause, Fix: fix}
		}
		switch {
		case step.Server == "" && len(enabled) == 1:
			step.Server = enabled[0].Name
		case step.Server == "":
			return nil, fail("there are several servers, and the step names none")
		case slices.Contains(servers.Names(), step.Server):
		case len(named) > 0:
			continue
		default:
			return nil, fail(fmt.Sprintf("no server is called %q", step.Server))
		}
		assigned[step.Server] = append(assigned[step.Server], step)
	}
	if len(assigned) == 0 && len(named) > 0 {
		return nil, &textfile.Error{File: file, Cause: "holds no steps for the servers " + strings.Join(named, ", ")}
	}
	for _, server := range enabled {
		if err := checkVariables(file, assigned[server.Name]...); err != nil {
			return nil, err
		}
	}
	return assigned, nil
}
