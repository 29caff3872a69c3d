package report

import (
	"encoding/json"

	"mcpcall/cmd/internal/contract"
	"mcpcall/cmd/internal/jsontext"
	"mcpcall/cmd/internal/render"
	"mcpcall/cmd/internal/secret"
)

type reportJSON struct {
	Servers []serverJSON `json:"servers"`
	Files   []string     `json:"files"`
	Lock    string       `json:"lock,omitempty"`
}

type serverJSON struct {
	Name      string             `json:"name"`
	Status    Status             `json:"status"`
	Revision  string             `json:"revision,omitempty"`
	ToolCount *int               `json:"toolCount,omitempty"`
	Ms        json.Number        `json:"ms,omitempty"`
	Tokens    *Tokens            `json:"tokens,omitempty"`
	Changes   []changeJSON       `json:"changes"`
	Covered   []changeJSON       `json:"covered,omitempty"`
	Text      []contract.Passage `json:"text,omitempty"`
	Warnings  []string           `json:"warnings"`
	Error     json.RawMessage    `json:"error,omitempty"`
}

type changeJSON struct {
	Severity contract.Severity  `json:"severity"`
	Path     string             `json:"path"`
	Message  string             `json:"message"`
	Old      json.RawMessage    `json:"old,omitempty"`
	New      json.RawMessage    `json:"new,omitempty"`
	Text     []contract.Passage `json:"text,omitempty"`
}

func toJSON(servers []Server, files []string, lockPath string, secrets *secret.Masker) string {
	whole := reportJSON{
		Servers: make([]serverJSON, len(servers)),
		Files:   append([]string{}, files...),
		Lock:    lockPath,
	}
	for i, server := range servers {
		whole.Servers[i] = newServerJSON(server, secrets)
	}
	return render.SafeJSON(jsontext.Marshal(whole))
}

func newServerJSON(server Server, secrets *secret.Masker) serverJSON {
	object := serverJSON{
		Name:     server.Name,
		Status:   server.Status,
		Revision: server.Revision,
		Tokens:   server.Tokens,
		Text:     server.Text,
		Changes:  changesJSON(server.Changes),
		Covered:  changesJSON(server.Covered),
		Warnings: append([]string{}, server.Warnings...),
	}
	if server.Revision != "" {
		object.ToolCount = &server.Tools
	}
	if server.Took > 0 {
		object.Ms = render.Milliseconds(server.Took)
	}
	if server.Failure != nil {
		object.Error = json.RawMessage(server.Failure.JSON(secrets))
	}
	return object
}

func changesJSON(changes []contract.Change) []changeJSON {
	objects := make([]changeJSON, len(changes))
	for i, change := range changes {
		objects[i] = changeJSON{
			Severity: change.Severity,
			Path:     change.Path,
			Message:  change.Message,
			Old:      json.RawMessage(change.Old),
			New:      json.RawMessage(change.New),
			Text:     change.Text,
		}
	}
	return objects
}
